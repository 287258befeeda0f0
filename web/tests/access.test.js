// Every state of the page, in light and dark colours and on a phone. With WFCHECK_SCREENSHOTS set to
// a folder, it also leaves a picture of each there.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import axe from "axe-core";

import { start, startWith, TOUR } from "./harness.js";

const SETTINGS = {
  light: {},
  dark: { colorScheme: "dark" },
  phone: { viewport: { width: 375, height: 740 }, hasTouch: true },
  projector: { viewport: { width: 1280, height: 720 } },
};

async function* states(bench) {
  const { page } = bench;
  const showText = async () => (await page.getByRole("tab", { name: "Rules" }).count()) && bench.tab("Rules");
  yield "start";
  await bench.click("Take the short tour");
  await bench.sees(".decide h3", "Which rule should win?");
  yield "conflict";
  await bench.click("End the tour", "Decide");
  yield "decide";
  await bench.click("Accept…");
  yield "accept";
  await bench.click("Cancel", "Show why");
  await bench.sees("#game .title", "R1");
  yield "game";
  await bench.click("Close", "Let R1 win");
  await bench.sees(".empty", "Nothing to review");
  yield "clean";
  await showText();
  await bench.word("R3").click();
  await bench.sees("#meaning", "R3 forbids");
  await bench.click("Dismiss");
  yield "text";
  await bench.click("+ Add a rule", "+ Add a condition");
  for (const [label, name] of [["When this happens", "Smoke"], [/^While/, "wantsHelp"], ["This action", "Comfort"]]) {
    await page.getByLabel(label).fill(name);
  }
  await bench.sees(".preview", "R6 requires Comfort");
  yield "form";
  await bench.click("Cancel");
  await bench.tab("Try it out");
  await bench.click("Fall", "10 seconds");
  await bench.sees(".due", "Comfort within 20 seconds");
  yield "trial";
  await bench.click("Start again", "Smoke");
  await bench.sees(".due", "SoundAlarm");
  await bench.click("Keep as a scenario…");
  await bench.sees("dialog", "must SoundAlarm");
  yield "keep";
  await bench.click("Keep");
  await bench.sees("#scenario-status", "1 of 1 pass");
  await bench.drop({ "more.scenarios": "scenario Family hears of a fall\n  at 0: Fall\n  must TellFamily within 1 hour\n" });
  await bench.sees("#scenario-status", "1 of 2 pass");
  yield "scenarios";
  await bench.tab("Compare");
  await bench.sees(".changes", "The new version differs");
  yield "compare";
  await bench.tab("Check a log");
  yield "no-log";
  await bench.drop({ "run.csv": "time,event,wantsHelp\n0,Smoke,true\n5,SoundAlarm,true\n360,CallHelp,true\n" });
  await bench.sees("#log-results", "1 of 5 rules broken");
  yield "log";
  await bench.click("Take it away", "Copy a link");
  await bench.sees("dialog", "opens only where");
  yield "take-away";
  await bench.click("Close");
  await bench.load(TOUR.replace("then TellFamily", "then TelFamily"));
  yield "error";
  await bench.click("Open");
  yield "earlier";
  await bench.click(/^Home-care robot/, "Dismiss");
  await bench.sees(".decide h3", /./);
  yield "study";
}

for (const [setting, options] of Object.entries(SETTINGS)) {
  test(`no state fails the accessibility check or overflows: ${setting}`, async (t) => {
    const [bench, faults] = [await start(t, { ...options, reducedMotion: "reduce" }), []];
    if (setting === "projector") await bench.click(/^Larger text/);
    await bench.page.evaluate(axe.source);
    for await (const state of states(bench)) {
      const folder = process.env.WFCHECK_SCREENSHOTS;
      if (folder) await bench.page.screenshot({ path: join(folder, `${setting}-${state}.png`) });
      const isTooWide = await bench.page.evaluate(() =>
        [document.documentElement, ...document.querySelectorAll("[role=tabpanel], dialog")].some((it) => it.scrollWidth > it.clientWidth),
      );
      if (isTooWide) faults.push(`${state}: too wide`);
      // Larger text changes nothing that axe looks at.
      if (setting === "projector") continue;
      const { violations } = await bench.page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      faults.push(...violations.map((it) => `${state}: ${it.id} at ${it.nodes.map((node) => node.target).join("; ")}`));
    }
    assert.deepEqual(faults, []);
  });
}

test("a conflict is decided and tried out with the keyboard alone", async (t) => {
  const { page } = await startWith(t, TOUR);
  const reach = async (name) => {
    const isThere = () => page.evaluate((it) => document.activeElement.textContent.trim().startsWith(it), name);
    for (let presses = 0; !(await isThere()); presses++) {
      assert.ok(presses < 100, `Tab never reaches ${name}`);
      await page.keyboard.press("Tab");
    }
  };
  await page.getByRole("button", { name: "Let R1 win" }).waitFor();
  await reach("Let R1 win");
  await page.keyboard.press("Enter");
  await page.getByText("No issues found").waitFor();
  await reach("Findings");
  await page.keyboard.press("ArrowRight");
  await page.getByRole("button", { name: "1 hour" }).waitFor();
  await reach("1 hour");
  for (const clock of ["1 h", "2 h"]) {
    await page.keyboard.press("Enter");
    await page.getByRole("status").filter({ hasText: `At ${clock}.` }).waitFor();
  }
});
