// A text that is being edited: the rules, or the scenarios.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { foldKeymap } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type ChangeSpec, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";

import type { Span } from "../engine/types";
import { Marks } from "./looks";
import { type Range, Snapshot } from "./offsets";

const clauses = new Marks();

/** The one change that leads from a text to another, so that the cursor and the view stay put. */
function difference(old: string, text: string): Range & { insert: string } {
  let [from, kept] = [0, 0];
  const most = Math.min(old.length, text.length);
  while (from < most && old[from] === text[from]) from++;
  while (from + kept < most && old[old.length - 1 - kept] === text[text.length - 1 - kept]) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export class Editor {
  readonly view: EditorView;
  #extensions: Extension;
  #listeners: ((update: ViewUpdate) => void)[] = [];

  constructor(parent: HTMLElement, label: string, more: Extension = []) {
    this.#extensions = [
      lineNumbers(),
      more,
      history(),
      highlightSpecialChars(),
      clauses.shown,
      // Tab is left alone, so that it leads out of the editor.
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...foldKeymap, ...lintKeymap]),
      EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => this.#listeners.forEach((tell) => tell(update))),
    ];
    this.view = new EditorView({ parent });
    this.reset("");
  }

  get snapshot(): Snapshot {
    return Snapshot.of(this.view.state.doc);
  }

  get text(): string {
    return this.snapshot.text;
  }

  /** In bytes. */
  get cursor(): number {
    return this.snapshot.byte(this.view.state.selection.main.head);
  }

  listen(tell: (update: ViewUpdate) => void): void {
    this.#listeners.push(tell);
  }

  /** Starts on another text, with nothing to undo. */
  reset(doc: string): void {
    this.view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  /** Makes changes that one undo takes back. */
  change(changes: ChangeSpec): void {
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  rewrite(text: string): void {
    const change = difference(this.text, text);
    this.change(change);
    this.view.dispatch({ effects: EditorView.scrollIntoView(change.from, { y: "nearest", yMargin: 80 }) });
  }

  /** Takes over what another tab has written. */
  follow(text: string): void {
    const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    if (text !== this.text) this.view.dispatch({ changes: difference(this.text, text), annotations });
  }

  /** Puts the cursor there, and brings it into view. */
  goTo(place: number): void {
    this.view.dispatch({ selection: { anchor: place }, effects: EditorView.scrollIntoView(place, { y: "center" }) });
    this.view.focus();
  }

  /** Brings a place into view, and leaves the cursor where it is. */
  scrollTo(span: Span): void {
    this.view.dispatch({ effects: EditorView.scrollIntoView(this.snapshot.range(span).from, { y: "center" }) });
  }

  goToLine(number: number): void {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(number, doc.lines));
    this.goTo(line.from + Math.max(0, line.text.search(/\S/)));
  }

  /** Marks these clauses, and no others. */
  mark(spans: Span[]): void {
    const marks = spans.map((it) => ({ ...this.snapshot.range(it), class: "marked" }));
    this.view.dispatch({ effects: clauses.set(marks) });
  }

  underline(diagnostics: Diagnostic[]): void {
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }
}
