// Tests the scenarios after each change to them or to the rules.

import type { Desk } from "../desk";
import { button, byId, fill, h, markStale, problem } from "../dom";
import { ask, Latest } from "../engine";
import type { Tested } from "../engine/types";
import { plainCard } from "./card";

const TONES = { passes: "yes", fails: "no", undecided: "unknown" };

export function addScenarios(desk: Desk): void {
  const [latest, results, status] = [new Latest(), byId("scenario-results"), byId("scenario-status")];
  const editor = desk.scenarios;
  const sum = (tone: string, text: string): void => {
    Object.assign(status, { textContent: text, hidden: !text }).dataset.tone = tone;
    markStale(results, tone === "checking");
  };
  const draw = ({ errors, scenarios }: Tested): void => {
    const entry = ({ name, span, outcome, cards }: Tested["scenarios"][number]): HTMLElement => {
      const link = button(name, () => editor.goTo(editor.snapshot.range(span).from), { class: "link" });
      const heading = h("p", { "data-tone": TONES[outcome] }, link, ` ${outcome === "undecided" ? "is " : ""}${outcome}`);
      return h("li", {}, heading, cards.map((card) => plainCard(card, true, editor)));
    };
    fill(results, errors.map((card) => plainCard(card, true, editor)), h("ul", { class: "tested" }, scenarios.map(entry)));
    const passed = scenarios.filter((it) => it.outcome === "passes").length;
    if (errors.length > 0) sum("no", "The scenarios have errors");
    else sum(passed === scenarios.length ? "yes" : "no", `Scenarios: ${passed} of ${scenarios.length} pass`);
    const cards = [...errors, ...scenarios.flatMap((it) => it.cards)].filter((it) => it.marks.length > 0);
    editor.underline(cards.map((it) => ({ ...editor.snapshot.range(it.marks[0]), severity: "error", message: it.title })));
  };
  const test = (): void => {
    editor.underline([]);
    if (!editor.text.trim()) {
      latest.cancel();
      fill(results, h("p", { class: "hint" }, "There is none yet. Play one under “Try it out” and keep it, or write it below."));
      return sum("", "");
    }
    sum("checking", "Checking the scenarios…");
    latest.run(
      async (signal) => draw(await ask("scenarios", desk.rules.text, { scenarios: editor.text }, signal)),
      (message) => {
        fill(results, problem(message));
        sum("unknown", "Scenarios not checked");
      },
    );
  };
  desk.onRules(test);
  desk.onScenarios(test);
  status.onclick = (): void => desk.tabs.show("scenarios");
}
