// Puts the page together.

import { Desk } from "./desk";
import { byId } from "./dom";
import { addCommands } from "./editor/commands";
import { messageOf } from "./engine";
import { compiled } from "./engine/lane";
import { pick, textOf } from "./files";
import { contentsOf, holdsRules } from "./link";
import { ComparePanel } from "./panels/compare";
import { compose } from "./panels/compose";
import { Findings } from "./panels/findings";
import { LogPanel } from "./panels/log";
import { addMeaning } from "./panels/meaning";
import { addScenarios } from "./panels/scenarios";
import { takeAway } from "./panels/take-away";
import { TrialPanel } from "./panels/trial";
import { addStart, showStart } from "./start";
import * as store from "./store";

const desk = new Desk();
const [trial, compare, log] = [new TrialPanel(desk), new ComparePanel(desk), new LogPanel(desk)];
addMeaning(desk, new Findings(desk, (title, steps) => trial.load(title, steps)));
addScenarios(desk);
addCommands(desk);
addStart(desk);

function complain(error: unknown): void {
  desk.say(messageOf(error));
}

/** What a file is for goes by its name, and else by the tab that is open. */
async function take(file: File): Promise<void> {
  const isOpen = document.body.dataset.screen === "desk";
  const isScenarios = /\.scenarios$/i.test(file.name);
  const isLog = /\.(csv|tsv|json|jsonl|ndjson|log)$/i.test(file.name);
  if (!isOpen && (isScenarios || isLog)) throw new Error(`Open the rules first, and then ${file.name}.`);
  if (isScenarios) {
    desk.addScenarios(await textOf(file));
    desk.tabs.show("scenarios");
  } else if (isLog || (isOpen && desk.tabs.current === "log" && !/\.sleec$/i.test(file.name))) {
    log.take(file);
  } else if (isOpen && desk.tabs.current === "compare") {
    compare.take(file);
  } else {
    desk.begin({ name: file.name, rules: await textOf(file), scenarios: "" });
  }
}

async function takeAll(files: File[]): Promise<void> {
  const isRules = (file: File): number => Number(/\.sleec$/i.test(file.name));
  for (const file of files.sort((one, other) => isRules(other) - isRules(one))) await take(file);
}

// The editor would put the contents of a dropped file into the text, so this comes before it.
for (const name of ["dragover", "drop"] as const) {
  const listener = (event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (name === "drop") takeAll([...event.dataTransfer.files]).catch(complain);
  };
  addEventListener(name, listener, { capture: true });
}

async function followLink(): Promise<void> {
  const { hash, href } = location;
  if (!holdsRules(hash)) return;
  // A reload has to show the work as it is by then, and not the link's.
  history.replaceState(null, "", href.split("#")[0]);
  desk.begin(await contentsOf(hash));
}

function toggle(id: string, isOn: boolean, apply: (isOn: boolean) => void): void {
  const set = (to: boolean): void => {
    byId(id).ariaPressed = `${to}`;
    apply(to);
  };
  byId(id).onclick = (): void => set(byId(id).ariaPressed !== "true");
  set(isOn);
}

const { classList } = document.documentElement;
toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches, (isOn) => classList.toggle("dark", isOn));
toggle("large", false, (isOn) => classList.toggle("large", isOn));
byId("open").onclick = (): void => showStart(desk);
byId("start-file").onclick = byId("scenario-file").onclick = (): void => pick((file) => take(file).catch(complain));
byId("take-away").onclick = (): void => takeAway(desk);
byId("compose").onclick = (): void => compose(desk);
addEventListener("hashchange", () => followLink().catch(complain));
compiled.catch(() => (byId("trouble").textContent = "This browser cannot run wfcheck’s engine. It needs WebAssembly, which may be turned off."));

const work = store.current();
if (work) desk.open(work);
else showStart(desk);
followLink().catch(complain);
