// The first screen: what to start from, and the work that this browser has kept.

import exam from "../../case-studies/exam-proctor.sleec";
import examScenarios from "../../case-studies/exam-proctor.scenarios";
import drone from "../../case-studies/farm-drone.sleec";
import droneScenarios from "../../case-studies/farm-drone.scenarios";
import care from "../../case-studies/home-care-robot.sleec";
import careScenarios from "../../case-studies/home-care-robot.scenarios";
import medication from "../../case-studies/medication-robot.sleec";
import medicationScenarios from "../../case-studies/medication-robot.scenarios";
import type { Desk } from "./desk";
import { button, byId, dialog, fill, h, submitButton } from "./dom";
import empty from "./examples/empty.sleec";
import tour from "./examples/tour.sleec";
import { download } from "./files";
import { showGuide } from "./panels/guide";
import * as store from "./store";

const STUDIES: [string, string, store.Contents][] = [
  ["Medication robot", "Doses, refusals and a locked drawer on a ward", { name: "medication-robot.sleec", rules: medication, scenarios: medicationScenarios }],
  ["Home-care robot", "Consent, privacy and safety, with rules that outrank others", { name: "home-care-robot.sleec", rules: care, scenarios: careScenarios }],
  ["Exam proctor", "Fairness and privacy in an online exam", { name: "exam-proctor.sleec", rules: exam, scenarios: examScenarios }],
  ["Farm drone", "Spraying crops near people and wildlife", { name: "farm-drone.sleec", rules: drone, scenarios: droneScenarios }],
];

function confirmRemoval(desk: Desk, work: store.Work): void {
  const warning = h("p", {}, "This browser will forget these rules and their scenarios. Files that you have saved stay as they are.");
  const box = dialog(`Delete ${work.name}?`, warning, submitButton("Delete"), () => {
    store.remove(work);
    box.close();
    showStart(desk);
  });
}

export function showStart(desk: Desk): void {
  const entry = (work: store.Work): HTMLElement =>
    h(
      "li",
      {},
      button(work.name || "Unnamed", () => desk.open(store.list().find((it) => it.id === work.id) ?? work), { class: "link" }),
      h("small", {}, new Date(work.changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })),
      button("Delete", () => confirmRemoval(desk, work), { "aria-label": `Delete ${work.name}` }),
    );
  const stranger = (text: string): HTMLElement =>
    h("li", {}, h("span", {}, "Work that is damaged, or from a later version of wfcheck"), button("Save a copy", () => download("work.json", text)));
  const entries = [...store.list().map(entry), ...store.unreadable().map(stranger)];
  fill(byId("earlier-list"), entries);
  byId("earlier").hidden = entries.length === 0;
  fill(byId("notice"));
  document.body.dataset.screen = "start";
  byId("welcome").focus();
}

export function addStart(desk: Desk): void {
  const study = ([title, about, contents]: (typeof STUDIES)[number]): HTMLElement =>
    button([h("b", {}, title), h("span", {}, about)], () => desk.begin(contents), { class: "choice" });
  fill(byId("studies"), STUDIES.map(study));
  desk.onOpen(() => fill(byId("guide")));
  byId("start-empty").onclick = (): void => desk.begin({ name: "rules.sleec", rules: empty, scenarios: "" });
  byId("start-tour").onclick = (): void => {
    desk.begin({ name: "first-example.sleec", rules: tour, scenarios: "" });
    showGuide(desk);
  };
}
