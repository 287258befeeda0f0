import assert from "node:assert/strict";
import { test } from "node:test";

import { startWith, TOUR } from "./harness.js";

const MENDED = TOUR.replace("rule_end", "  R1 overrides R3\nrule_end");

async function trying(t, rules) {
  const bench = await startWith(t, rules);
  await bench.tab("Try it out");
  return bench;
}

test("events, measures and time change what is due and forbidden", async (t) => {
  const bench = await trying(t, MENDED);
  await bench.click("Fall");
  await bench.sees(".banned", /CallHelp for 10 minutes.*R3 forbids CallHelp/);
  await bench.sees(".event.refused", "CallHelp");
  await bench.click("10 seconds");
  await bench.sees(".due", /Comfort within 20 seconds.*R4 requires Comfort/);
  await bench.click("Until it has to act, at 30 s");
  await bench.sees(".prospect", "The system should do Comfort now.");
  await bench.click("1 minute");
  await bench.sees(".broken", "Comfort was due by 30 s, and did not happen");
  await bench.click("← Back", "Comfort");
  await bench.sees(".due", "Nothing.");
  await bench.click("Start again");
  await bench.page.getByLabel("wantsHelp").check();
  await bench.click("Fall");
  await bench.sees(".due", "Comfort within 30 seconds");
  await bench.sees(".banned", "Nothing.");
});

test("a finding's trace can be stepped through", async (t) => {
  const rules = `def_start event Ask event Warn event Move def_end
    rule_start R1 when Ask then Warn within [1 minute, 2 minutes] rule_end
    concern_start c1 when Ask then Move within [5 minutes, 6 minutes] concern_end`;
  const bench = await startWith(t, rules);
  await bench.click("Step through it");
  await bench.sees(".origin", "Step 1 of 3");
  await bench.sees(".due", "Warn from 1 min to 2 min");
  await bench.click("Forward →", "Forward →");
  await bench.sees(".origin", "Step 3 of 3");
  await bench.sees("#trial .steps", /Ask.*Warn.*Move/s);
});

test("the trace of a conflict shows both duties at once", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.click("Step through it");
  await bench.sees(".due", "CallHelp within 5 minutes");
  await bench.sees(".banned", "CallHelp for 10 minutes");
  await bench.click("Keep as a scenario…");
  await bench.sees("dialog .problem", "cannot all be obeyed after this story");
});

test("what was tried is kept as a scenario, and checked from then on", async (t) => {
  const bench = await trying(t, MENDED);
  await bench.click("Smoke");
  await bench.sees(".due", "SoundAlarm");
  await bench.click("Keep as a scenario…");
  await bench.page.getByLabel("may Comfort").uncheck();
  await bench.page.getByRole("dialog").getByLabel("Name").fill("Smoke; is answered");
  await bench.click("Keep");
  await bench.sees("#scenario-status", "1 of 1 pass");
  const lines = ["at 0 s: Smoke", "must SoundAlarm within 10 seconds", "must CallHelp within 5 minutes", "may TellFamily"];
  const text = `version 1\n\nscenario Smoke is answered\n${lines.map((it) => `  ${it}\n`).join("")}`;
  assert.deepEqual(await bench.takeAway("Save the scenarios"), { name: "rules.scenarios", text });
  await bench.word("10").dblclick();
  await bench.page.keyboard.type("11");
  await bench.sees("#scenario-status", "0 of 1 pass");
  await bench.sees("#scenario-results .card", /SoundAlarm/);
});

test("a story that no longer fits the rules says so", async (t) => {
  const bench = await trying(t, MENDED);
  await bench.click("Smoke");
  await bench.sees(".due", "SoundAlarm");
  await bench.editor.fill(MENDED.replaceAll("Smoke", "Fire"));
  await bench.sees("#trial-problem", /does not fit the rules.*Smoke/);
  await bench.click("Start again", "Fire");
  await bench.sees(".due", "SoundAlarm");
});
