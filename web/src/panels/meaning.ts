// The item under the cursor in plain English, with the findings that involve it.

import type { Desk } from "../desk";
import { button, byId, fill, h, markStale, quoted } from "../dom";
import { ask, Latest } from "../engine";
import type { Findings } from "./findings";

export function addMeaning(desk: Desk, findings: Findings): void {
  const [latest, meaning] = [new Latest(), byId("meaning")];
  const showFindings = (): void => {
    const places = findings.at(desk.rules.cursor);
    const link = (place: number): HTMLElement => {
      const card = findings.review?.findings[place].card;
      return h("li", { class: card?.key }, button(quoted(card?.title ?? ""), () => findings.show(place), { class: "link" }));
    };
    findings.point(places);
    fill(byId("involved"), places.map(link));
  };
  const showMeaning = (): void => {
    markStale(meaning, true);
    latest.run(async (signal) => {
      const found = await ask("meaning", desk.rules.text, { offset: desk.rules.cursor }, signal);
      const [sentence, ...more] = found?.text.split("\n\n") ?? [];
      const hint = h("p", { class: "hint" }, "Click a rule to read it here, once the text has no errors.");
      fill(meaning, found ? [h("p", { class: "meaning" }, sentence), more.map((it) => h("p", { class: "comment" }, it))] : hint);
      markStale(meaning, false);
    });
  };
  findings.onChange = showFindings;
  desk.onRules(showMeaning);
  desk.rules.listen(({ selectionSet, docChanged }) => {
    if (!selectionSet || docChanged) return;
    showMeaning();
    showFindings();
  });
}
