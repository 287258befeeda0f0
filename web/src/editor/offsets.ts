// The engine counts bytes of UTF-8, and the editor units of UTF-16.

import type { Text } from "@codemirror/state";

import type { Edit, Span } from "../engine/types";

export interface Range {
  from: number;
  to: number;
}

/** One version of a text. */
export class Snapshot {
  static #known = new WeakMap<Text, Snapshot>();

  /** For each character beyond ASCII, the index and the byte at which it ends. */
  #ends: [number, number][] = [[0, 0]];

  private constructor(readonly text: string) {
    let extra = 0;
    for (const { index, 0: character } of text.matchAll(/\P{ASCII}/gu)) {
      extra += character.length === 1 && character.charCodeAt(0) < 0x800 ? 1 : 2;
      this.#ends.push([index + character.length, index + character.length + extra]);
    }
  }

  static of(doc: Text): Snapshot {
    const snapshot = Snapshot.#known.get(doc) ?? new Snapshot(doc.toString());
    Snapshot.#known.set(doc, snapshot);
    return snapshot;
  }

  #convert(place: number, from: 0 | 1, to: 0 | 1): number {
    let [low, high] = [0, this.#ends.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#ends[middle][from] <= place) low = middle;
      else high = middle;
    }
    return place - this.#ends[low][from] + this.#ends[low][to];
  }

  byte(index: number): number {
    return this.#convert(index, 0, 1);
  }

  range({ start, end }: Span): Range {
    const index = (byte: number): number => Math.min(this.#convert(byte, 1, 0), this.text.length);
    return { from: index(start), to: index(end) };
  }

  changes(edits: Edit[]): (Range & { insert: string })[] {
    return edits.map(({ span, text }) => ({ ...this.range(span), insert: text }));
  }
}
