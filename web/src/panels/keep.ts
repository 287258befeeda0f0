// Keeps what was tried as a scenario.

import type { Desk } from "../desk";
import { dialog, fill, h, labelled, problem, submitButton, waiting } from "../dom";
import { ask, Latest } from "../engine";
import type { Step } from "../engine/types";

export function keep(desk: Desk, steps: Step[]): void {
  const [latest, name, outcome] = [new Latest(), h("input", { placeholder: "A fall is answered in time" }), h("div")];
  const choices = h("div", {}, waiting("Finding what holds at this point…"));
  const submit = async (signal: AbortSignal): Promise<void> => {
    const left_out = [...choices.querySelectorAll("input")].filter((it) => !it.checked).map((it) => it.value);
    const { text } = await ask("keep", desk.rules.text, { steps, name: name.value, left_out }, signal);
    if (!text) throw new Error("A scenario needs at least one thing to expect.");
    box.close();
    desk.addScenarios(`version 1\n\n${text}`);
    desk.tabs.show("scenarios");
    desk.say("Kept. It is checked after every change to the rules.", desk.scenarios);
  };
  const body = [
    h("p", {}, "wfcheck will tell you if a later change to the rules breaks what you expect here."),
    labelled("Name", name),
    choices,
    outcome,
  ];
  const confirm = Object.assign(submitButton("Keep"), { disabled: true });
  const box = dialog("Keep as a scenario", body, confirm, () => latest.run(submit, (it) => fill(outcome, problem(it))));
  box.addEventListener("close", () => latest.cancel());
  latest.run(
    async (signal) => {
      const { expectations, note } = await ask("keep", desk.rules.text, { steps, name: "", left_out: [] }, signal);
      const choice = (value: string): HTMLElement =>
        h("label", { class: "tick" }, h("input", { type: "checkbox", checked: true, value }), value);
      const legend = h("legend", {}, "At this point, the system…");
      fill(choices, h("fieldset", {}, legend, expectations.map(choice)), note && h("p", { class: "hint" }, note));
      confirm.disabled = false;
    },
    (message) => fill(choices, problem(message)),
  );
}
