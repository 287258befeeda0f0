// Colours and folds, which the engine finds for the part of the text that is in view.

import { foldGutter, foldService } from "@codemirror/language";
import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import { ask, Latest } from "../engine";
import { type Range, Snapshot } from "./offsets";

/** So much beyond the view is coloured too, so that scrolling seldom waits. */
const MARGIN = 20_000;

/** Marks that move with the text until they are replaced. */
export class Marks {
  #replace = StateEffect.define<DecorationSet>();

  readonly field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (marks, { changes, effects }) =>
      effects.find((it): it is StateEffect<DecorationSet> => it.is(this.#replace))?.value ?? marks.map(changes),
  });

  readonly shown: Extension = [this.field, EditorView.decorations.from(this.field)];

  set(marks: (Range & { class: string })[]): StateEffect<DecorationSet> {
    const each = marks.filter((it) => it.from < it.to);
    const ranges = each.map((it) => Decoration.mark({ class: it.class }).range(it.from, it.to));
    return this.#replace.of(Decoration.set(ranges, true));
  }
}

const colours = new Marks();
const folds = new Marks();

class Painter {
  #latest = new Latest();

  constructor(private readonly view: EditorView) {
    this.#paint();
  }

  update({ docChanged, viewportChanged }: ViewUpdate): void {
    if (docChanged || viewportChanged) this.#paint();
  }

  destroy(): void {
    this.#latest.cancel();
  }

  #paint(): void {
    const [snapshot, { from, to }] = [Snapshot.of(this.view.state.doc), this.view.viewport];
    const stretch = { start: Math.max(0, snapshot.byte(from) - MARGIN), end: snapshot.byte(to) + MARGIN };
    this.#latest.run(async (signal) => {
      const found = await ask("looks", snapshot.text, stretch, signal);
      const effects = [
        colours.set(found.colours.map((it) => ({ ...snapshot.range(it.span), class: `word-${it.kind}` }))),
        folds.set(found.folds.map((it) => ({ ...snapshot.range(it.span), class: "" }))),
      ];
      this.view.dispatch({ effects });
    });
  }
}

const folding = foldService.of((state, lineStart, lineEnd) => {
  let end = lineEnd;
  state.field(folds.field).between(lineStart, lineEnd, (from, to) => {
    if (from >= lineStart) end = Math.max(end, to);
  });
  return end > lineEnd ? { from: lineEnd, to: end } : null;
});

export const looks: Extension = [
  colours.shown,
  folds.field,
  ViewPlugin.fromClass(Painter),
  folding,
  foldGutter({ foldingChanged: (it) => it.startState.field(folds.field) !== it.state.field(folds.field) }),
];
