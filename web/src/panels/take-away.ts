// Saving, exporting and linking.

import type { Desk } from "../desk";
import { button, type Child, dialog, fill, h, labelled, problem, waiting } from "../dom";
import { ask, Latest } from "../engine";
import { download, stem } from "../files";
import { linkTo } from "../link";

export function takeAway({ work }: Desk): void {
  const [latest, outcome, base] = [new Latest(), h("div"), stem(work.name)];
  const run = (task: (signal: AbortSignal) => Promise<Child>): void => {
    fill(outcome, waiting("One moment…"));
    latest.run(async (signal) => fill(outcome, await task(signal)), (message) => fill(outcome, problem(message)));
  };
  const save = (name: string, text: string): HTMLElement => {
    download(name, text);
    return h("p", { role: "status" }, `Your browser is saving ${name}.`);
  };
  const saveText = (extension: string, text: string) => (): void =>
    fill(outcome, save(`${base}.${extension}`, text.replaceAll("\n", work.lineEnd)));
  const exportAs = (format: "html" | "json") => (): void =>
    run(async (signal) => {
      const fields = { name: `${base}.sleec`, scenarios: work.scenarios, format };
      return save(`${base}-report.${format}`, await ask("export", work.rules, fields, signal));
    });
  const copyLink = (): void =>
    run(async () => {
      const value = await linkTo(work);
      const isCopied = await navigator.clipboard?.writeText(value).then(() => true, () => false);
      const input: HTMLInputElement = h("input", { value, readonly: true, onfocus: () => input.select() });
      const warning = "This page is a file on your computer, so the link opens only where that file is in the same place.";
      return h(
        "div",
        { role: "status" },
        labelled(isCopied ? "Copied" : "Copy this link", input),
        location.protocol === "file:" && h("p", { class: "hint" }, warning),
      );
    });
  const way = (label: string, act: () => void, what: string): HTMLElement => h("li", {}, button(label, act), h("span", {}, what));
  const ways = h(
    "ul",
    { class: "ways" },
    way("Save the rules", saveText("sleec", work.rules), "A text file that this page and the installed wfcheck open."),
    work.scenarios.trim() && way("Save the scenarios", saveText("scenarios", work.scenarios), "Keep it beside the rules."),
    way("Export the report", exportAs("html"), "One page with the findings, the rules in English and a place to sign."),
    way("Copy a link", copyLink, "It holds the rules and scenarios themselves. Whoever has it can read them."),
    way("Export as JSON", exportAs("json"), "Every verdict, for other programs."),
  );
  dialog("Take it away", [ways, outcome], null).addEventListener("close", () => latest.cancel());
}
