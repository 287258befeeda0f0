// Compares the rules with another version, by what they allow.

import type { Desk } from "../desk";
import { button, byId, fill, h, markStale, problem, waiting } from "../dom";
import { ask, Latest, messageOf } from "../engine";
import { download, pick, stem, textOf } from "../files";
import { linked } from "./card";

export class ComparePanel {
  #other: { name: string; text: string } | undefined;
  #latest = new Latest();
  #refresh: () => void;

  constructor(private readonly desk: Desk) {
    const refresh = desk.tabs.lazily("compare", () => this.#compare());
    this.#refresh = (): void => {
      this.#latest.cancel();
      markStale(byId("comparison"), true);
      refresh();
    };
    desk.onOpen(() => {
      this.#other = undefined;
      byId<HTMLInputElement>("renamed").value = "";
      fill(byId("comparison"));
    });
    desk.onRules(this.#refresh);
    byId("renamed").onchange = this.#refresh;
    byId("compare-file").onclick = (): void => pick((file) => this.take(file));
    byId("compare-opened").onclick = (): void => {
      this.#other = undefined;
      this.#refresh();
    };
  }

  take(file: File): void {
    textOf(file).then(
      (text) => {
        this.#other = { name: file.name, text };
        this.#refresh();
      },
      (error: unknown) => this.desk.say(messageOf(error)),
    );
  }

  #compare(): void {
    const { name, opened } = this.desk.work;
    const other = this.#other ?? { name: "the version that you opened", text: opened };
    const renamed = byId<HTMLInputElement>("renamed").value.split(",").filter((it) => it.trim());
    const pairs = renamed.map((pair) => pair.split("=").map((it) => it.trim()));
    const settle = (content: HTMLElement[]): void => {
      fill(byId("comparing"));
      fill(byId("comparison"), content);
      markStale(byId("comparison"), false);
    };
    byId("compare-opened").ariaPressed = `${!this.#other}`;
    fill(byId("comparing"), waiting("Comparing…"));
    this.#latest.run(
      async (signal) => {
        if (pairs.some((it) => it.length !== 2)) throw new Error("Write each renaming as OldName=NewName, with commas between.");
        const fields = { old_name: other.name, old: other.text, name };
        const page = await ask("compare", this.desk.rules.text, fields, signal, { renamed: pairs });
        settle([this.#excerpt(page), button("Export this comparison to sign", () => download(`${stem(name)}-changes.html`, page))]);
      },
      (message) => settle([problem(message)]),
    );
  }

  /** The page without what serves only to sign it. */
  #excerpt(page: string): HTMLElement {
    const { body } = new DOMParser().parseFromString(page, "text/html");
    body.querySelectorAll("nav, #sign-off, .source").forEach((it) => it.remove());
    // Its headings stand beneath those of this page.
    for (const heading of body.querySelectorAll("h1, h2, h3")) heading.ariaLevel = `${Number(heading.tagName[1]) + 2}`;
    body.querySelectorAll("a:not([href^='#new-line'])").forEach((it) => it.replaceWith(it.textContent));
    body.querySelectorAll("[id]").forEach((it) => it.removeAttribute("id"));
    const html = [...body.querySelectorAll("body > header, main")].map((it) => it.innerHTML).join("");
    return h("div", { class: "changes" }, linked(html, this.desk.rules, () => this.desk.tabs.showText()));
  }
}
