// The tabs beside the rules. On a narrow screen the rules have a tab too.

import { byId } from "./dom";

export type Tab = "findings" | "trial" | "scenarios" | "compare" | "log";

const narrow = matchMedia("(max-width: 56rem)");

export class Tabs {
  current: Tab = "findings";
  #showsText = false;
  #listeners: (() => void)[] = [];
  #all = [...byId("tabs").querySelectorAll<HTMLElement>("[role=tab]")];

  constructor() {
    for (const tab of this.#all) {
      const name = tab.getAttribute("aria-controls");
      tab.onclick = (): void => (name === "text" ? this.showText() : this.show(name as Tab));
      tab.onkeydown = (event): void => {
        const shown = this.#all.filter((it) => it.offsetParent);
        const place = shown.indexOf(tab);
        const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
        if (next === undefined) return;
        event.preventDefault();
        shown.at(next % shown.length)?.focus();
        shown.at(next % shown.length)?.click();
      };
    }
    narrow.onchange = (): void => this.#draw();
  }

  show(tab: Tab): void {
    [this.current, this.#showsText] = [tab, false];
    this.#draw();
    this.#listeners.forEach((tell) => tell());
  }

  showText(): void {
    this.#showsText = true;
    this.#draw();
  }

  /** Gives a function that marks a tab as out of date. It is refreshed once it is in view. */
  lazily(tab: Tab, refresh: () => void): () => void {
    let isDue = false;
    const settle = (): void => {
      if (!isDue || this.current !== tab) return;
      isDue = false;
      refresh();
    };
    this.#listeners.push(settle);
    return () => {
      isDue = true;
      settle();
    };
  }

  #draw(): void {
    const chosen = this.#showsText && narrow.matches ? "text" : this.current;
    document.body.dataset.tab = chosen;
    for (const tab of this.#all) {
      const name = tab.getAttribute("aria-controls") ?? "";
      tab.ariaSelected = `${name === chosen}`;
      tab.tabIndex = name === chosen ? 0 : -1;
      if (name !== "text") byId(name).hidden = name !== this.current;
    }
  }
}
