// The work that is open, and what all parts of the page share.

import { undo } from "@codemirror/commands";
import { Transaction } from "@codemirror/state";

import { button, byId, fill, h } from "./dom";
import { assistance } from "./editor/assist";
import { Editor } from "./editor/editor";
import { looks } from "./editor/looks";
import type { Span } from "./engine/types";
import * as store from "./store";
import { Tabs } from "./tabs";

const NOT_KEPT = "Your changes will be lost when this page closes, so save them under “Take it away”.";
const TROUBLES: Partial<Record<store.Saved, string>> = {
  full: `This browser’s storage is full. ${NOT_KEPT} Deleting old work under “Open” makes room.`,
  off: `This browser’s storage is turned off. ${NOT_KEPT}`,
};

function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export class Desk {
  readonly rules = new Editor(byId("rules"), "Rules", [looks, assistance]);
  readonly scenarios = new Editor(byId("scenario-text"), "Scenarios");
  readonly tabs = new Tabs();
  work: store.Work = store.create({ name: "", rules: "", scenarios: "" }, "\n");
  #listeners = { open: [] as (() => void)[], rules: [] as (() => void)[], scenarios: [] as (() => void)[] };

  constructor() {
    for (const part of ["rules", "scenarios"] as const) {
      this[part].listen(({ docChanged, transactions }) => {
        if (!docChanged) return;
        this.work[part] = this[part].text;
        if (!transactions.some((it) => it.annotation(Transaction.remote))) this.#save();
        // An offer to undo would now undo something else.
        if (byId("notice").querySelector(".undo")) fill(byId("notice"));
        // A listener may change the editor, which is not allowed while that is telling of a change.
        queueMicrotask(() => this.#listeners[part].forEach((tell) => tell()));
      });
    }
    const name = byId<HTMLInputElement>("name");
    name.oninput = (): void => {
      this.work.name = name.value;
      this.#save();
    };
    store.watch((work) => {
      if (work.id !== this.work.id) return;
      this.work = work;
      this.rules.follow(work.rules);
      this.scenarios.follow(work.scenarios);
      this.#showName();
    });
    addEventListener("beforeunload", (event) => store.hasUnsaved() && event.preventDefault());
  }

  /** When other work is opened. */
  onOpen(tell: () => void): void {
    this.#listeners.open.push(tell);
  }

  /** When the rules change, which they also do then. */
  onRules(tell: () => void): void {
    this.#listeners.rules.push(tell);
  }

  onScenarios(tell: () => void): void {
    this.#listeners.scenarios.push(tell);
  }

  /** Opens it beside all earlier work, so that nothing is replaced. */
  begin(contents: store.Contents): void {
    const [rules, scenarios] = [withLineFeeds(contents.rules), withLineFeeds(contents.scenarios)];
    const all = store.list();
    const same = all.find((it) => it.name === contents.name && it.rules === rules && it.scenarios === scenarios);
    const lineEnd = contents.rules.includes("\r\n") ? "\r\n" : "\n";
    this.open(same ?? store.create({ name: contents.name, rules, scenarios }, lineEnd));
    if (!same && all.length > 0) this.say("Your earlier work is kept. You find it under “Open”.");
  }

  open(work: store.Work): void {
    this.work = work;
    this.rules.reset(work.rules);
    this.scenarios.reset(work.scenarios);
    fill(byId("notice"));
    this.#save();
    document.body.dataset.screen = "desk";
    this.tabs.show("findings");
    byId("verdict").focus();
    for (const tell of [...this.#listeners.open, ...this.#listeners.rules]) tell();
  }

  addScenarios(text: string): void {
    const old = this.scenarios.text.trimEnd();
    // A file names its version only once.
    this.scenarios.rewrite(old ? `${old}\n\n${withLineFeeds(text).replace(/^version 1\s*$/m, "").trimStart()}` : withLineFeeds(text));
  }

  /** Shows a place in the rules. */
  reveal(span: Span): void {
    this.tabs.showText();
    this.rules.goTo(this.rules.snapshot.range(span).from);
  }

  /** Says what has happened. With an editor, it offers to undo the last change to that. */
  say = (message: string, changed?: Editor): void => {
    const undoing = changed && button("Undo", () => undo(changed.view) && byId("verdict").focus(), { class: "undo" });
    const dismiss = button("×", () => fill(byId("notice")), { "aria-label": "Dismiss" });
    fill(byId("notice"), h("div", {}, h("span", {}, message), undoing, dismiss));
  };

  #showName(): void {
    const input = byId<HTMLInputElement>("name");
    if (input.value !== this.work.name) input.value = this.work.name;
    document.title = `${this.work.name} · wfcheck`;
  }

  #save(): void {
    const outcome = store.save(this.work);
    const trouble = TROUBLES[outcome] ?? "";
    if (byId("trouble").textContent !== trouble) byId("trouble").textContent = trouble;
    byId("kept").textContent = trouble ? "Not kept" : "Kept in this browser";
    this.#showName();
    if (outcome !== "copied") return;
    queueMicrotask(() => this.say("Another tab has changed these rules too. This tab now works on a copy; both are under “Open”."));
  }
}
