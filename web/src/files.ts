// Files on the user's machine.

import { h } from "./dom";
import { ask } from "./engine";

/** One byte more than the engine reads, so that it refuses a larger file in its own words. */
const ENOUGH_BYTES = (32 << 20) + 1;

export function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = (): void => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = (): void => reject(new Error("That could not be read. Is it a folder?"));
    reader.readAsDataURL(blob.slice());
  });
}

/** In any encoding that wfcheck reads. */
export async function textOf(file: File): Promise<string> {
  return ask("decode", file.name, { base64: await base64Of(file.slice(0, ENOUGH_BYTES)) });
}

export function pick(take: (file: File) => void): void {
  const input: HTMLInputElement = h("input", { type: "file", onchange: () => input.files?.[0] && take(input.files[0]) });
  input.click();
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function stem(name: string): string {
  return name.replace(/\.(sleec|txt)$/i, "") || "rules";
}
