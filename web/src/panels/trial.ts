// Trying the rules out: events, measures and time go in, and duties come out.

import type { Desk } from "../desk";
import { button, byId, type Child, fill, h, markStale, markup, problem, select } from "../dom";
import { ask, Latest } from "../engine";
import type { Entry, Step, Trial, Value } from "../engine/types";
import { keep } from "./keep";

const WAITS: [string, number][] = [["1 second", 1], ["10 seconds", 10], ["1 minute", 60], ["10 minutes", 600], ["1 hour", 3600], ["1 day", 86_400]];

interface Story {
  steps: Step[];
  /** How many of them have been taken. */
  taken: number;
  /** The finding that they come from. */
  origin?: string;
}

export class TrialPanel {
  #story: Story = { steps: [], taken: 0 };
  #latest = new Latest();
  /** The story that was last asked for. A quick second click builds on it. */
  #wanted = this.#story;

  constructor(private readonly desk: Desk) {
    const refresh = desk.tabs.lazily("trial", () => this.#play(this.#story));
    desk.onOpen(() => {
      this.#story = { steps: [], taken: 0 };
      fill(byId("trial-state"));
    });
    desk.onRules(() => {
      this.#latest.cancel();
      markStale(byId("trial-state"), true);
      refresh();
    });
  }

  load(origin: string, steps: Step[]): void {
    this.desk.tabs.show("trial");
    byId("trial").focus();
    this.#play({ steps, taken: 1, origin });
  }

  /** The story is taken over only if it can be played. */
  #play(story: Story): void {
    this.#wanted = story;
    byId("trial").ariaBusy = "true";
    const settle = (message?: string): void => {
      this.#wanted = this.#story;
      byId("trial").ariaBusy = "false";
      const restart = story.steps.length > 0 && button("Start again", () => this.#play({ steps: [], taken: 0 }));
      fill(byId("trial-problem"), message && [problem(message), restart]);
    };
    this.#latest.run(async (signal) => {
      const trial = await ask("trial", this.desk.rules.text, { steps: story.steps.slice(0, story.taken) }, signal);
      this.#story = story;
      settle();
      markStale(byId("trial-state"), false);
      this.#draw(trial);
      byId("trial-said").textContent = `At ${trial.clock}. ${trial.due.length} due, ${trial.forbidden.length} forbidden. ${trial.standing}`;
    }, settle);
  }

  /** Takes a step after this many seconds, in place of any that were still ahead. */
  #add(step: Omit<Step, "time">, seconds = 0): void {
    const steps = this.#wanted.steps.slice(0, this.#wanted.taken);
    steps.push({ ...step, time: (steps.at(-1)?.time ?? 0) + seconds });
    this.#play({ steps, taken: steps.length });
  }

  #draw(trial: Trial): void {
    const { steps, taken, origin } = this.#story;
    const key = (name: string, isOff = false): Record<string, string> => ({ "data-key": name, "aria-disabled": `${isOff}` });
    const move = (by: number) => (): void => {
      const to = this.#wanted.taken + by;
      if (to >= 0 && to <= this.#wanted.steps.length) this.#play({ ...this.#wanted, taken: to });
    };
    const { next } = trial;
    fill(
      byId("trial-state"),
      origin && h("p", { class: "origin" }, h("b", {}, `Step ${taken} of ${steps.length}`), ` of: ${origin}`),
      h(
        "div",
        { class: "bar" },
        h("p", { class: "clock" }, h("small", {}, "Time"), trial.clock),
        button("← Back", move(-1), key("back", taken === 0)),
        button("Forward →", move(1), { ...key("forward", taken === steps.length), class: origin && taken < steps.length ? "primary" : "" }),
        button("Start again", () => this.#play({ steps: [], taken: 0 }), key("restart", steps.length === 0)),
        button("Keep as a scenario…", () => taken > 0 && keep(this.desk, steps.slice(0, taken)), key("keep", taken === 0)),
      ),
      h(
        "div",
        { class: "bench" },
        h(
          "div",
          { class: "controls" },
          this.#events("Something happens", trial.events.filter((it) => !it.is_system)),
          this.#events("The system acts", trial.events.filter((it) => it.is_system)),
          this.#group("How things stand", trial.measures.map((it) => this.#measure(it))),
          this.#group("Let time pass", [
            ...WAITS.map(([label, seconds]) => button(label, () => this.#add({}, seconds), key(label))),
            next && button(`Until it has to act, at ${next.clock}`, () => this.#add({}, next.time - trial.now), key("next")),
          ]),
        ),
        h(
          "div",
          { class: "duties" },
          h("p", { class: "prospect", "data-tone": trial.broken.length > 0 ? "no" : trial.is_safe ? "yes" : "unknown" }, trial.standing),
          trial.broken.length > 0 && this.#duties("Broken", "broken", trial.broken),
          this.#duties("Due", "due", trial.due),
          this.#duties("Forbidden", "banned", trial.forbidden),
          this.#refusals(trial),
          trial.notes.map((note) => h("p", { class: "note" }, note)),
        ),
      ),
      taken > 0 && markup(trial.story),
    );
  }

  #group(name: string, controls: Child[]): Child {
    return controls.length > 0 && h("fieldset", {}, h("legend", {}, name), controls);
  }

  #events(name: string, events: Trial["events"]): Child {
    const control = ({ name, refusal }: Trial["events"][number]): HTMLElement =>
      button([name, refusal && h("span", { class: "unseen" }, " (not allowed now)")], () => this.#add({ events: [name] }), {
        class: refusal ? "event refused" : "event",
        title: refusal ?? undefined,
        "data-key": `event ${name}`,
      });
    return this.#group(name, events.map(control));
  }

  #measure({ name, kind, levels, value }: Trial["measures"][number]): HTMLElement {
    const set = (to: Value): void => this.#add({ measures: { [name]: to } });
    const attributes = { "data-key": `measure ${name}` };
    if (kind === "boolean") {
      const box: HTMLInputElement = h("input", { ...attributes, type: "checkbox", checked: value === true, onchange: () => set(box.checked) });
      return h("label", { class: "measure" }, box, name);
    }
    const control =
      kind === "scale"
        ? select(levels.map((it) => [it, it]), attributes)
        : h("input", { ...attributes, type: "number", step: kind === "decimal" ? "any" : 1, required: true });
    control.value = `${value}`;
    control.addEventListener("change", () => control.reportValidity() && set(control.value));
    return h("label", { class: "measure" }, name, control);
  }

  #duties(name: string, tone: string, entries: Entry[]): HTMLElement {
    const entry = ({ text, why, span }: Entry): HTMLElement =>
      h("li", {}, h("b", {}, text), button(why, () => this.desk.reveal(span), { class: "link why" }));
    const list = entries.length > 0 ? h("ul", {}, entries.map(entry)) : h("p", { class: "hint" }, "Nothing.");
    return h("section", { class: tone, "aria-label": name }, h("h3", {}, name), list);
  }

  #refusals({ events }: Trial): Child {
    const reasons = events.flatMap(({ refusal }) => (refusal ? [h("li", {}, refusal)] : []));
    return reasons.length > 0 && h("details", { class: "refusals" }, h("summary", {}, "Why some actions are marked"), h("ul", {}, reasons));
  }
}
