// Checks a recorded run against the rules.

import type { Desk } from "../desk";
import { byId, type Child, fill, h, markStale, problem, waiting } from "../dom";
import { ask, Latest } from "../engine";
import type { Options } from "../engine/types";
import { base64Of, pick } from "../files";
import { plainCard } from "./card";

/** The engine holds a log in memory several times over. */
const MOST_BYTES = 64 << 20;
const TONES: Record<string, string> = { clean: "yes", issue: "no" };

function options(): Options {
  const value = (id: string): string | undefined => byId<HTMLInputElement>(id).value.trim() || undefined;
  return {
    per: value("log-per"),
    time_unit: value("log-unit"),
    ignore: value("log-ignore")?.split(",").map((it) => it.trim()),
    complete: byId<HTMLInputElement>("log-complete").checked,
  };
}

export class LogPanel {
  #file: File | undefined;
  #latest = new Latest();
  #refresh: () => void;

  constructor(private readonly desk: Desk) {
    const refresh = desk.tabs.lazily("log", () => this.#replay());
    this.#refresh = (): void => {
      this.#latest.cancel();
      markStale(byId("log-results"), true);
      refresh();
    };
    desk.onOpen(() => (this.#file = undefined));
    desk.onRules(this.#refresh);
    byId("log-options").onchange = this.#refresh;
    byId("log-file").onclick = (): void => pick((file) => this.take(file));
  }

  take(file: File): void {
    this.#file = file;
    this.#refresh();
    this.desk.tabs.show("log");
  }

  #replay(): void {
    const [file, { desk }] = [this.#file, this];
    const settle = (...content: Child[]): void => {
      fill(byId("log-waiting"));
      fill(byId("log-results"), content);
      markStale(byId("log-results"), false);
    };
    if (!file) return settle();
    fill(byId("log-waiting"), waiting(`Checking ${file.name}…`));
    this.#latest.run(
      async (signal) => {
        if (file.size > MOST_BYTES) throw new Error(`${file.name} has more than 64 MiB. The installed wfcheck checks logs of any size.`);
        const fields = { name: file.name, base64: await base64Of(file) };
        const found = await ask("log", desk.rules.text, fields, signal, options());
        settle(
          h("h3", { "data-tone": TONES[found.outcome] ?? "unknown" }, found.counts),
          h("p", { class: "hint" }, `${file.name}: ${found.extent}`),
          found.cards.map((card, place) => plainCard(card, place === 0, desk.rules, () => desk.tabs.showText())),
          found.remarks.map((it) => h("p", { class: "note" }, it)),
        );
      },
      (message) => settle(problem(message)),
    );
  }
}
