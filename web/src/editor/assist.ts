// Completion and hover.

import { autocompletion, type CompletionContext, type CompletionResult, snippet } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";

import { h } from "../dom";
import { askEditor } from "../engine";
import { Snapshot } from "./offsets";

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/[\p{L}\p{N}_]+/u);
  if (!word && !context.explicit) return null;
  const [snapshot, controller] = [Snapshot.of(context.state.doc), new AbortController()];
  context.addEventListener("abort", () => controller.abort(), { onDocChange: true });
  const fields = { offset: snapshot.byte(context.pos) };
  const items = await askEditor("completion", snapshot.text, fields, controller.signal).catch(() => []);
  const options = items.map((item, place) => ({
    label: item.label,
    detail: item.detail ?? (item.snippet ? "fill in the blanks" : undefined),
    apply: item.snippet ? snippet(item.snippet.replace("$0", "${}")) : undefined,
    sortText: `${place}`.padStart(6, "0"),
  }));
  return { from: word?.from ?? context.pos, options, validFor: /^[\p{L}\p{N}_]*$/u };
}

async function hover(view: EditorView, place: number): Promise<Tooltip | null> {
  const snapshot = Snapshot.of(view.state.doc);
  const found = await askEditor("hover", snapshot.text, { offset: snapshot.byte(place) }).catch(() => null);
  if (!found) return null;
  const { from, to } = snapshot.range(found.span);
  return { pos: from, end: to, above: true, create: () => ({ dom: h("div", { class: "hover" }, found.text) }) };
}

export const assistance: Extension = [autocompletion({ override: [complete], icons: false }), hoverTooltip(hover)];
