import assert from "node:assert/strict";
import { test } from "node:test";

import { about, start, startWith, TOUR } from "./harness.js";

test("words are coloured, also after letters of several bytes", async (t) => {
  const bench = await startWith(t, `// 🙂 Größe 規則\n${about("R1 when A then B within 5 minutes")}`);
  await bench.sees(".word-number", "5");
  assert.deepEqual(await bench.texts(".word-event"), ["A", "B", "A", "B"]);
});

test("completion offers names and skeletons", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.typeRule("R6 when Fall then Tel");
  await bench.page.getByRole("option", { name: /TellFamily/ }).click();
  await bench.page.keyboard.press("Enter");
  await bench.page.keyboard.press("Control+Space");
  await bench.page.getByRole("option", { name: /^rule with a deadline/ }).click();
  for (const field of ["R7", "Smoke"]) {
    await bench.page.keyboard.insertText(field);
    await bench.page.keyboard.press("Tab");
  }
  assert.match(await bench.text(), /R6 when Fall then TellFamily\n +R7 when Smoke then Response within 5 minutes\n/);
});

test("an error is underlined, and cured in a click", async (t) => {
  const bench = await startWith(t, TOUR.replace("then TellFamily", "then TelFamily"));
  assert.equal(await bench.verdict(), "1 error to review");
  await bench.sees("#obeying", "not known until the errors are mended");
  assert.equal((await bench.texts(".cm-lintRange-error")).join(""), "TelFamily");
  await bench.click("Change TelFamily to TellFamily");
  assert.equal(await bench.text(), TOUR);
});

test("hover and the pane beneath the text say what a rule means", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.word("R4").click();
  await bench.sees("#meaning", "When Fall happens, R4 requires Comfort within 30 seconds.");
  await bench.word("wantsHelp").hover();
  await bench.sees(".hover", "measure wantsHelp: boolean");
});

test("a name is changed everywhere, unless the new one is taken", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.word("CallHelp").click();
  await bench.page.keyboard.press("F2");
  await bench.page.getByLabel("New name").fill("Smoke");
  await bench.page.keyboard.press("Enter");
  await bench.sees("dialog .problem", "Smoke");
  await bench.page.getByLabel("New name").fill("Phone");
  await bench.page.keyboard.press("Enter");
  await bench.word("Phone").waitFor();
  assert.equal(await bench.text(), TOUR.replaceAll("CallHelp", "Phone"));
});

test("blocks fold, and the layout is tidied", async (t) => {
  const bench = await startWith(t, about("R1   when A\tthen   B"));
  await bench.click("Tidy");
  await bench.sees("#notice", "Tidied");
  assert.match(await bench.text(), /R1 when A then B\n/);
  await bench.page.locator(".cm-foldGutter [title='Fold line']").first().click();
  await bench.page.locator(".cm-foldPlaceholder").waitFor();
  assert.doesNotMatch(await bench.editor.textContent(), /event A/);
});

test("the form writes a rule, and defines its new names", async (t) => {
  const bench = await start(t);
  const field = (label) => bench.page.getByRole("dialog").getByLabel(label).last();
  await bench.click("Start from nothing", "+ Add a rule");
  await field("When this happens").fill("someone falls");
  await bench.sees(".preview", "cannot be a name");
  await field("When this happens").fill("Fall");
  await field("This action").fill("Call");
  await bench.click("+ Add a condition");
  await field(/^While/).fill("pulse");
  await field("Comparison").selectOption("is below");
  await field("Value").fill("40");
  await bench.click("+ Add an exception");
  await field(/^Unless/).fill("refused");
  await field("Reason").fill("Safety first");
  await bench.sees(".preview", /When Fall happens while pulse is below 40, R1 requires Call within 5 minutes.*refused/);
  await bench.click("Add the rule");
  await bench.sees("#notice", "Added R1");
  await bench.click("+ Add a rule");
  await field("Kind of rule").selectOption("never");
  await field("Never do this").fill("Film");
  await bench.click("Add the rule");
  await bench.sees("#notice", "Added R2");
  assert.equal(await bench.verdict(), "No issues found");
  const text = await bench.text();
  assert.match(text, /measure pulse: numeric\n/);
  assert.match(text, /\/\/ Safety first\n +R1 when Fall and \({pulse} < 40\) then Call within 5 minutes unless {refused}\n +R2 never Film\nrule_end/);
});
