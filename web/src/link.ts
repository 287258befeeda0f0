// A link that holds the rules in its fragment, which a browser never sends anywhere.

import { base64Of } from "./files";
import type { Contents } from "./store";

const PREFIX = "#rules=";
const VERSION = "1";
/** A short link can unpack to gigabytes. */
const MOST_BYTES = 4 << 20;

export async function linkTo({ name, rules, scenarios }: Contents): Promise<string> {
  const plain = new Blob([JSON.stringify({ name, rules, scenarios })]);
  if (plain.size > MOST_BYTES) throw new Error("These rules are too large for a link. Save them as a file.");
  const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).blob();
  const digits = (await base64Of(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${location.href.split("#")[0]}${PREFIX}${VERSION}.${digits}`;
}

export function holdsRules(hash: string): boolean {
  return hash.startsWith(PREFIX);
}

export async function contentsOf(hash: string): Promise<Contents> {
  const [version, digits = ""] = hash.slice(PREFIX.length).split(".");
  if (version !== VERSION) throw new Error("This link is damaged, or is from a later version of wfcheck.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      if ((size += chunk.length) > MOST_BYTES) throw new Error();
      controller.enqueue(chunk);
    },
  });
  try {
    const packed = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));
    const plain = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    const { name, rules, scenarios } = (await new Response(plain.pipeThrough(limit)).json()) as Contents;
    if ([name, rules, scenarios].every((it) => typeof it === "string")) return { name, rules, scenarios };
  } catch {
    // Each way in which it can fail has the same cure.
  }
  throw new Error(
    size > MOST_BYTES
      ? "This link holds more than 4 MiB. Ask for the rules as a file."
      : "This link is damaged, or was cut short. Ask for it again, or for the rules as a file.",
  );
}
