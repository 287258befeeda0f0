// The short tour that goes with the first example.

import type { Desk } from "../desk";
import { button, byId, fill, h } from "../dom";
import type { Tab } from "../tabs";

const STOPS: [Tab, string, string][] = [
  ["findings", "Read the conflict", "These five rules are for a robot that looks after someone at home. Each is sensible alone, but two of them clash. The finding below says when. Click a rule in the text to read it in plain English."],
  ["findings", "Decide which rule wins", "wfcheck cannot know that. Press “Decide” in the finding, read what each choice gives up, and pick one. The line at the top changes at once, and Undo brings the conflict back."],
  ["trial", "Try it out", "Press Smoke, and then Fall. See what becomes due and forbidden, and let time pass. If that is what you meant, keep it as a scenario, and it is checked from then on."],
  ["compare", "See what you changed", "This compares your rules with the ones that you opened, by what they allow. When you are content, “Take it away” gives you the report to sign."],
];

export function showGuide(desk: Desk, place = 0): void {
  const [tab, heading, text] = STOPS[place];
  const end = (): void => {
    fill(byId("guide"));
    byId("verdict").focus();
  };
  const isLast = place + 1 === STOPS.length;
  desk.tabs.show(tab);
  fill(
    byId("guide"),
    h("div", { "aria-live": "polite" }, h("h2", {}, h("small", {}, `Tour, ${place + 1} of ${STOPS.length}`), heading), h("p", {}, text)),
    h(
      "div",
      { class: "actions" },
      button(isLast ? "Finish" : "Next", isLast ? end : () => showGuide(desk, place + 1), { class: "primary", "data-key": "next" }),
      !isLast && button("End the tour", end, { class: "link" }),
    ),
  );
}
