// One worker with its queue. The only way to stop a search from outside is to end its worker.

import type { FromWorker } from "./worker";

/** A job that is no longer wanted may run on for so long, since a new worker takes time too. */
const GRACE = 30;
/** A worker that has died says nothing. These limits tell that from one that is at work. */
const TO_ANSWER = 4000;
const BETWEEN_HEARTBEATS = 120_000;
const ATTEMPTS = 3;

interface Job {
  request: string;
  signal: AbortSignal | undefined;
  attempts: number;
  resolve(response: string): void;
  reject(error: unknown): void;
}

/** The page holds the engine packed, in an element of its own. */
async function compile(): Promise<WebAssembly.Module> {
  const digits = atob(document.getElementById("engine")?.textContent ?? "");
  const packed = new Uint8Array(digits.length);
  for (let place = 0; place < digits.length; place++) packed[place] = digits.charCodeAt(place);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

export const compiled: Promise<WebAssembly.Module> = compile();
const script = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

export class Lane {
  #worker: Worker | undefined;
  #waiting: Job[] = [];
  #running: Job | undefined;
  #watchdog: number | undefined;

  constructor(private readonly name: string) {}

  /** Fails with the signal's reason as soon as that is aborted. */
  async call(request: string, signal?: AbortSignal): Promise<string> {
    const module = await compiled;
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const job = { request, signal, attempts: 0, resolve, reject };
      signal?.addEventListener("abort", () => {
        reject(signal.reason);
        setTimeout(() => this.#running === job && this.#restart(module, "it was cancelled"), GRACE);
      });
      this.#waiting.push(job);
      this.#next(module);
    });
  }

  #next(module: WebAssembly.Module): void {
    this.#waiting = this.#waiting.filter((job) => !job.signal?.aborted);
    if (this.#running) return;
    this.#running = this.#waiting.shift();
    if (!this.#running) return;
    this.#running.attempts += 1;
    this.#worker ??= this.#start(module);
    this.#worker.postMessage(this.#running.request);
    this.#watch(module, TO_ANSWER * this.#running.attempts);
  }

  #start(module: WebAssembly.Module): Worker {
    const worker = new Worker(script, { name: this.name });
    worker.onerror = (event): void => {
      event.preventDefault();
      if (worker === this.#worker) this.#restart(module, event.message);
    };
    worker.onmessage = ({ data }: MessageEvent<FromWorker>): void => {
      if (worker !== this.#worker) return;
      if (data === "alive") return this.#watch(module, BETWEEN_HEARTBEATS);
      if ("failure" in data) return this.#restart(module, data.failure);
      clearTimeout(this.#watchdog);
      this.#running?.resolve(data.response);
      this.#running = undefined;
      this.#next(module);
    };
    worker.postMessage(module);
    return worker;
  }

  #watch(module: WebAssembly.Module, limit: number): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#restart(module, "it stopped answering"), limit);
  }

  /** Ends the worker, and gives its job to a new one. */
  #restart(module: WebAssembly.Module, why: string): void {
    const job = this.#running;
    clearTimeout(this.#watchdog);
    this.#worker?.terminate();
    this.#worker = this.#running = undefined;
    if (job && job.attempts < ATTEMPTS) this.#waiting.unshift(job);
    else job?.reject(new Error(`The engine could not finish (${why}). Your text is unharmed.`));
    this.#next(module);
  }
}
