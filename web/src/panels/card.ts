// A card of the report, which opens and closes.

import type { Editor } from "../editor/editor";
import { type Child, h, markup, quoted } from "../dom";
import type { Card } from "../engine/types";

/** A piece of the report, whose links to lines lead into an editor. */
export function linked(html: string, editor: Editor, before: () => void = () => {}): HTMLElement {
  const element = markup(html);
  element.addEventListener("click", (event) => {
    const line = (event.target as Element).closest("a")?.hash.match(/-line(\d+)$/);
    if (!line) return;
    event.preventDefault();
    before();
    editor.goToLine(Number(line[1]));
  });
  return element;
}

/** Its body is built only when it is first opened. */
export function foldedCard(card: Card, isOpen: boolean, body: () => Child): HTMLDetailsElement {
  const heading = h("summary", {}, h("span", { class: "kind" }, card.kinds), h("span", { class: "title" }, quoted(card.title)));
  const details = h("details", { class: `card ${card.key}`, open: isOpen }, heading);
  const build = (): void => {
    if (!details.open || details.children.length > 1) return;
    details.append(h("div", { class: "body" }, card.story && h("p", { class: "story" }, card.story), body()));
  };
  details.addEventListener("toggle", build);
  build();
  return details;
}

/** One that only tells, and offers nothing to do. */
export function plainCard(card: Card, isOpen: boolean, editor: Editor, before?: () => void): HTMLElement {
  return foldedCard(card, isOpen, () => linked(card.evidence + card.notes, editor, before));
}
