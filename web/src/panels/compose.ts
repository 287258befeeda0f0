// The form that adds a rule from its parts.

import type { Desk } from "../desk";
import { button, dialog, fill, h, labelled, markStale, problem, select, submitButton } from "../dom";
import { ask, Latest, messageOf } from "../engine";
import type { Measure, Parts, Test, Vocabulary } from "../engine/types";

const TRUTHS: [string, string][] = [["is", "is true"], ["is not", "is false"]];
const COMPARISONS: [string, string][] = [["=", "is"], ["<>", "is not"], [">", "is above"], [">=", "is at least"], ["<", "is below"], ["<=", "is at most"]];
const UNITS = ["seconds", "minutes", "hours", "days", "weeks", "months", "years"];

function nameInput(list: string, placeholder = ""): HTMLInputElement {
  return h("input", { list, placeholder, autocomplete: "off", spellcheck: "false" });
}

/** A list of conditions that grows and shrinks. */
class Tests {
  readonly element: HTMLElement;
  #rows = new Map<HTMLElement, () => Test>();

  constructor(
    private readonly measures: Measure[],
    private readonly lead: string,
    adding: string,
  ) {
    const add = button(adding, () => add.before(this.#row()) ?? add.previousElementSibling?.querySelector("input")?.focus(), { class: "link" });
    this.element = h("div", {}, add);
  }

  read(): Test[] {
    return [...this.#rows.values()].map((read) => read());
  }

  #row(): HTMLElement {
    const [measure, rest] = [nameInput("known-measures", "wantsHelp"), h("span", { class: "row" })];
    let comparison: HTMLSelectElement, value: HTMLInputElement | HTMLSelectElement;
    // What can be said of a measure depends on its kind. A new one may become of any kind.
    const fit = (): void => {
      const known = this.measures.find((it) => it.name === measure.value.trim());
      comparison = select(known ? (known.kind === "boolean" ? TRUTHS : COMPARISONS) : [...TRUTHS, ...COMPARISONS]);
      value = known?.kind === "scale" ? select(known.levels.map((it) => [it, it])) : h("input", { inputmode: "decimal", class: "short" });
      const field = labelled("Value", value);
      comparison.oninput = (): boolean => (field.hidden = comparison.value.startsWith("is"));
      field.hidden = comparison.value.startsWith("is");
      fill(rest, labelled("Comparison", comparison), field);
    };
    const remove = (): void => {
      this.#rows.delete(row);
      row.remove();
      this.element.querySelector<HTMLElement>(":scope > button")?.focus();
      this.element.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const row = h("div", { class: "row" }, labelled(this.lead, measure), rest, button("Remove", remove, { class: "link" }));
    measure.oninput = fit;
    fit();
    this.#rows.set(row, () => ({ measure: measure.value, comparison: comparison.value, value: value.value }));
    return row;
  }
}

function open(desk: Desk, { free_name, events, measures }: Vocabulary): void {
  const shape = select([["when", "When something happens, the system must or must not…"], ["never", "The system must never…"]]);
  const [trigger, event, until] = ["Fall", "CallHelp", ""].map((it) => nameInput("known-events", it));
  const duty = select([["", "must do"], ["not", "must not do"]]);
  const limit = select([["within", "within a time"], ["", "at once"], ["eventually", "with no time limit"]]);
  const [amount, unit] = [h("input", { value: "5", inputmode: "numeric", class: "short" }), select(UNITS.map((it) => [it, it]))];
  const [name, why] = [h("input", { value: free_name, class: "short" }), h("input", { placeholder: "Who wants it, and why" })];
  const [conditions, exceptions] = [new Tests(measures, "While", "+ Add a condition"), new Tests(measures, "Unless", "+ Add an exception")];
  unit.value = "minutes";
  const length = h("span", { class: "row" }, labelled("How many", amount), labelled("Unit", unit));
  const triggerField = labelled("When this happens", trigger);
  const response = h(
    "div",
    {},
    h("div", { class: "row" }, labelled("Then the system", duty), labelled("This action", event)),
    h("div", { class: "row" }, labelled("Time limit", limit), length, labelled("Until (optional)", until)),
    exceptions.element,
  );
  const read = (): Parts => ({
    name: name.value,
    why: why.value,
    is_guard: shape.value === "never",
    trigger: trigger.value,
    conditions: conditions.read(),
    is_forbidden: duty.value === "not",
    event: event.value,
    unit: limit.value === "within" ? unit.value : limit.value,
    amount: amount.value,
    until: until.value,
    exceptions: exceptions.read(),
  });
  const [latest, preview] = [new Latest(), h("div", { class: "preview", "aria-live": "polite" })];
  const show = (...content: (HTMLElement | false)[]): void => {
    fill(preview, content);
    markStale(preview, false);
  };
  const update = (): void => {
    response.hidden = shape.value === "never";
    length.hidden = limit.value !== "within";
    triggerField.firstElementChild?.replaceChildren(response.hidden ? "Never do this" : "When this happens");
    markStale(preview, true);
    latest.run(
      async (signal) => {
        const { english, rule, definitions } = await ask("compose", desk.rules.text, { parts: read() }, signal);
        const added = definitions.length > 0 && h("small", {}, `It also defines: ${definitions.join(", ")}`);
        show(h("p", { class: "meaning" }, english), h("code", {}, rule), added);
      },
      (message) => show(h("p", { class: "hint" }, message)),
    );
  };
  const submit = async (signal: AbortSignal): Promise<void> => {
    const { snapshot } = desk.rules;
    const { text, span } = await ask("compose", snapshot.text, { parts: read() }, signal);
    if (snapshot !== desk.rules.snapshot) throw new Error("The rules have changed meanwhile.");
    box.close();
    desk.rules.rewrite(text);
    desk.reveal(span);
    desk.say(`Added ${name.value}.`, desk.rules);
  };
  const body = [
    h("datalist", { id: "known-events" }, events.map((value) => h("option", { value }))),
    h("datalist", { id: "known-measures" }, measures.map((it) => h("option", { value: it.name }))),
    h("p", { class: "hint" }, "Pick a name that the rules have, or type a new one as a single word."),
    labelled("Kind of rule", shape),
    triggerField,
    conditions.element,
    response,
    h("div", { class: "row" }, labelled("Name", name), labelled("Reason (optional)", why)),
    preview,
  ];
  const box = dialog("Add a rule", body, submitButton("Add the rule"), () => latest.run(submit, (it) => show(problem(it))));
  box.addEventListener("input", update);
  box.addEventListener("close", () => latest.cancel());
  update();
}

export function compose(desk: Desk): void {
  ask("vocabulary", desk.rules.text, {}).then(
    (vocabulary) => open(desk, vocabulary),
    (error: unknown) => desk.say(messageOf(error)),
  );
}
