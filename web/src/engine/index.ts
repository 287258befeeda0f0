// Asks the engine. Each kind of work has a worker of its own, so that a long search holds up no other.

import { Lane } from "./lane";
import type { EditorFeatures, Options, WorkbenchFeatures } from "./types";

const quick = new Lane("editor");
const trials = new Lane("trial");
const others = new Lane("other");
const LANES: Partial<Record<keyof WorkbenchFeatures, Lane>> = {
  looks: quick,
  meaning: quick,
  vocabulary: quick,
  compose: quick,
  decode: quick,
  review: new Lane("review"),
  scenarios: new Lane("scenarios"),
  repairs: new Lane("repairs"),
  trial: trials,
  keep: trials,
};

interface Response<T> {
  output: { result: T };
  error?: { message: string };
}

async function call<T>(lane: Lane, request: object, signal?: AbortSignal): Promise<T> {
  const wellFormed = (_: string, it: unknown): unknown => (typeof it === "string" ? it.toWellFormed() : it);
  const response = await lane.call(JSON.stringify({ version: 1, ...request }, wellFormed), signal);
  signal?.throwIfAborted();
  const { output, error } = JSON.parse(response) as Response<T>;
  if (error) throw new Error(error.message);
  return output.result;
}

export function ask<F extends keyof WorkbenchFeatures>(
  feature: F,
  text: string,
  fields: WorkbenchFeatures[F][0],
  signal?: AbortSignal,
  options?: Options,
): Promise<WorkbenchFeatures[F][1]> {
  const request = { job: "workbench", text, query: { feature, ...fields }, options };
  return call(LANES[feature] ?? others, request, signal);
}

export function askEditor<F extends keyof EditorFeatures>(
  feature: F,
  text: string,
  fields: EditorFeatures[F][0],
  signal?: AbortSignal,
): Promise<EditorFeatures[F][1]> {
  return call(quick, { job: "editor", text, query: { feature, ...fields } }, signal);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Work of which only the latest counts. */
export class Latest {
  #controller = new AbortController();

  /** Cancels the work before. A failure is passed on only if the work is still wanted. */
  run(work: (signal: AbortSignal) => Promise<void>, fail: (message: string) => void = () => {}): void {
    this.cancel();
    const { signal } = this.#controller;
    work(signal).catch((error: unknown) => signal.aborted || fail(messageOf(error)));
  }

  cancel(): void {
    this.#controller.abort();
    this.#controller = new AbortController();
  }
}
