// Runs the engine. It is first sent the compiled module, and then one request at a time.

/** `alive` says that a request has arrived, or is still being worked on. */
export type FromWorker = "alive" | { response: string } | { failure: string };

interface Exports {
  memory: WebAssembly.Memory;
  buffer(length: number): number;
  call(): number;
}

const HEARTBEAT = 1000;

let engine: Promise<Exports>;
let lastBeat = 0;

function send(message: FromWorker): void {
  lastBeat = performance.now();
  postMessage(message);
}

/** The engine looks at the clock all through a search. */
function milliseconds(): number {
  const now = performance.now();
  if (now - lastBeat > HEARTBEAT) send("alive");
  return now;
}

function call(exports: Exports, request: string): string {
  const view = (length: number): Uint8Array => {
    // The memory may grow, and so be replaced, while the buffer is being sized.
    const start = exports.buffer(length) >>> 0;
    return new Uint8Array(exports.memory.buffer, start, length);
  };
  const bytes = new TextEncoder().encode(request);
  view(bytes.length).set(bytes);
  return new TextDecoder().decode(view(exports.call() >>> 0));
}

onmessage = async ({ data }: MessageEvent<WebAssembly.Module | string>): Promise<void> => {
  if (typeof data !== "string") {
    const instance = WebAssembly.instantiate(data, { page: { milliseconds } });
    engine = instance.then((it) => it.exports as unknown as Exports);
    return;
  }
  send("alive");
  try {
    send({ response: call(await engine, data) });
  } catch (error) {
    send({ failure: String(error) });
  }
};
