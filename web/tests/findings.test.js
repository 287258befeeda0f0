import assert from "node:assert/strict";
import { test } from "node:test";

import { about, startWith, TOUR } from "./harness.js";

const CONFLICT = "R1 and R3 cannot always both be obeyed";

test("findings follow the typing, and one line says whether the system can always obey", async (t) => {
  const bench = await startWith(t, about("R1 when A then B within 5 minutes"));
  await bench.sees("#obeying", "The system can always obey.");
  await bench.typeRule("R2 when A then not B within 9 minutes ");
  await bench.sees("#obeying", "The system cannot always obey.");
  await bench.click("Show why");
  await bench.sees("#game .title", /R1.*R2/);
});

test("a finding has its sentence, timeline and clauses, and is linked both ways with the text", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.sees(".card .story", "R1 requires CallHelp within 5 minutes and R3 forbids it");
  assert.ok((await bench.texts(".card mark")).includes("not CallHelp"));
  assert.ok((await bench.page.locator(".card .chart rect.collision").count()) > 0);
  assert.match((await bench.texts(".marked")).join(""), /notCallHelp|not CallHelp/);
  await bench.page.getByRole("link", { name: /^Line 1[78]/ }).click();
  await bench.sees("#meaning", "R3 forbids CallHelp");
  await bench.page.locator(".card > summary").click();
  await bench.word("R1").click();
  await bench.page.locator("#involved").getByRole("button", { name: CONFLICT }).click();
  assert.ok(await bench.page.locator(".card.here[open]").isVisible());
  assert.doesNotMatch((await bench.texts("#found")).join(), /`wfcheck /);
});

test("findings can be narrowed to one kind", async (t) => {
  const bench = await startWith(t, TOUR.replace("rule_end", "  R6 when Fall then Comfort within 1 hour\nrule_end"));
  await bench.click("1 Redundant rule");
  assert.deepEqual(await bench.texts(".card:visible > summary .kind"), ["Redundant rule"]);
});

test("a conflict asks which rule should win, and undo brings it back", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.sees(".decide h3", "Which rule should win?");
  await bench.sees(".option:has(h4:text('R1 wins'))", /What that gives up: R3 gives way to R1/);
  for (const [winner, line] of [["R1", "R1 overrides R3"], ["R3", "R3 overrides R1"]]) {
    await bench.click(`Let ${winner} win`);
    assert.equal(await bench.verdict(), "No issues found");
    assert.ok((await bench.text()).includes(line));
    await bench.page.locator("#notice").getByRole("button", { name: "Undo" }).click();
    await bench.sees(".title", CONFLICT);
    assert.equal(await bench.text(), TOUR);
  }
});

test("no choice on offer breaks a scenario", async (t) => {
  const bench = await startWith(t, TOUR);
  await bench.drop({ "a.scenarios": "scenario Smoke is answered\nat 0: Smoke\nmust CallHelp within 5 minutes\n" });
  await bench.sees("#scenario-status", "1 of 1 pass");
  await bench.tab("Findings");
  await bench.sees(".decide", /ruled out.*Smoke is answered/);
  assert.equal(await bench.button("Let R3 win").count(), 0);
});

test("each kind of finding can be accepted, with a reason", async (t) => {
  const concern = `${about("R1 when A then B within 5 minutes")}concern_start c1 when A then not B within 1 minute concern_end`;
  for (const [rules, comment] of [
    [TOUR, "allow(situational with R3)"],
    [about("R1 when A then B R2 when A then B within 5 minutes"), "allow(redundancy)"],
    [about("R1 when A then B\n  R2 when A then not B"), "allow(vacuous with R2)"],
    [concern, "allow(insufficiency)"],
  ]) {
    const bench = await startWith(t, rules);
    await bench.click("Accept…", "Accept");
    await bench.sees("dialog .problem", "Give a reason");
    await bench.page.getByLabel("Why is it acceptable?").fill("The board has agreed");
    await bench.click("Accept");
    await bench.sees(".accepted", "The board has agreed");
    assert.match(await bench.verdict(), /^No open issues/);
    assert.deepEqual(await bench.texts("#found .card"), []);
    assert.ok((await bench.text()).includes(`// wfcheck: ${comment} The board has agreed\n`));
  }
});
