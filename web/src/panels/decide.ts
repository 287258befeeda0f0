// The ways to deal with a finding: a verified patch, or accepting it with a reason.

import type { Desk } from "../desk";
import { button, dialog, fill, h, labelled, problem, quoted, submitButton, waiting } from "../dom";
import { ask, messageOf } from "../engine";
import type { Patch, Which } from "../engine/types";
import { linked } from "./card";

/** Each of these is for the rules as they are now, and `signal` is aborted when those change. */
export function patches(desk: Desk, finding: Which, signal: AbortSignal): HTMLElement {
  const section = h("section", { class: "decide patches", tabindex: -1 }, waiting("Looking for ways to mend it…"));
  const option = (patch: Patch): HTMLElement => {
    const apply = (): void => {
      desk.rules.rewrite(patch.text);
      desk.say(patch.winner ? `${patch.winner} now wins.` : "The rules are changed.", desk.rules);
      document.getElementById("verdict")?.focus();
    };
    const label = patch.winner ? `Let ${patch.winner} win` : "Make this change";
    return h(
      "div",
      { class: "option" },
      patch.winner && [h("h4", {}, `${patch.winner} wins`), h("p", { class: "meaning" }, patch.meaning)],
      h("p", {}, patch.winner && h("b", {}, "What that gives up: "), quoted(patch.summary)),
      linked(patch.changes, desk.rules, () => desk.tabs.showText()),
      button(label, apply, { class: "primary" }),
    );
  };
  const search = async (): Promise<void> => {
    const found = await ask("repairs", desk.rules.text, { finding, scenarios: desk.scenarios.text }, signal);
    const choice = found.patches.filter((it) => it.winner);
    const others = found.patches.filter((it) => !it.winner);
    fill(
      section,
      choice.length > 0 && [h("h3", {}, "Which rule should win?"), h("div", { class: "options" }, choice.map(option))],
      others.length > 0 && [h("h3", {}, choice.length > 0 ? "Other ways" : "Ways to mend it"), others.map(option)],
      found.patches.length > 0 && h("small", {}, "Each has been checked: it mends this, and brings no new finding."),
      found.notes.map((note) => h("p", { class: "note" }, note)),
    );
  };
  search().catch((error: unknown) => signal.aborted || fill(section, problem(messageOf(error))));
  return section;
}

export function accept(desk: Desk, finding: Which, signal: AbortSignal): void {
  const [reason, outcome] = [h("input", { placeholder: "The regulator wants this spelt out" }), h("div")];
  const submit = async (): Promise<void> => {
    const text = await ask("accept", desk.rules.text, { finding, reason: reason.value }, signal);
    if (!box.open) return;
    box.close();
    desk.rules.rewrite(text);
    desk.say("Accepted. The reason is now a comment in the rules.", desk.rules);
    document.getElementById("verdict")?.focus();
  };
  const body = [
    h("p", { class: "story" }, finding.title),
    h("p", {}, "The rules stay as they are. The report lists the finding as accepted, with your reason."),
    labelled("Why is it acceptable?", reason),
    outcome,
  ];
  const box = dialog("Accept this finding", body, submitButton("Accept"), () => {
    const message = (error: unknown): string => (signal.aborted ? "The rules have changed meanwhile." : messageOf(error));
    submit().catch((error: unknown) => fill(outcome, problem(message(error))));
  });
}
