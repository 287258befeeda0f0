// Comparing, logs, and taking the work away.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import { about, start, startWith, TOUR, url } from "./harness.js";

const RULES = about("R1 when A then B within 5 minutes");

test("the rules are compared by meaning with those that were opened, or with a file", async (t) => {
  const bench = await startWith(t, RULES);
  await bench.tab("Compare");
  await bench.editor.fill(RULES.replace("5 minutes", "300 seconds"));
  await bench.sees(".changes", /The same behaviour is allowed/);
  await bench.editor.fill(RULES.replace("5 minutes", "9 minutes"));
  await bench.sees(".changes", /The new version differs/);
  assert.match((await bench.saved("Export this comparison to sign")).text, /^<!DOCTYPE html>.*Sign-off/s);
  await bench.page.getByLabel("Renamed").fill("C=B");
  await bench.choose("Another file…", "old.sleec", about("R1 when A then C within 9 minutes"));
  await bench.sees(".changes", /old\.sleec.*The same behaviour is allowed/s);
});

test("a log that is dropped in is checked, and again when the rules change", async (t) => {
  const bench = await startWith(t, RULES);
  await bench.drop({ "run.csv": "time;event\r\n0;A\r\n360;B\r\n" });
  await bench.sees("#log-results", /1 of 1 rule broken.*B was due by .* and did not come in time/s);
  await bench.editor.fill(RULES.replace("5 minutes", "6 minutes"));
  await bench.sees("#log-results", "0 of 1 rule broken");
  await bench.choose("Choose a log…", "people.csv", "time,event,who\n0,A,ann\n1,B,bo\n");
  await bench.sees("#log-results .problem", "who");
  await bench.page.getByText("How to read the log").click();
  await bench.page.getByLabel("One run for each").fill("who");
  await bench.page.getByLabel("The run is over").check();
  await bench.sees("#log-results", "R1 was broken 1 time for ann");
});

test("the report to sign is exported", async (t) => {
  const { name, text } = await (await startWith(t, TOUR)).takeAway("Export the report");
  assert.equal(name, "rules-report.html");
  assert.match(text, /R1 and R3 cannot always both be obeyed.*Ways to mend it.*Sign-off/s);
});

test("a link holds the rules and the scenarios", async (t) => {
  const rules = `// Größe 🙂\n${RULES}`;
  const sender = await startWith(t, rules);
  await sender.drop({ "a.scenarios": "at 0: A\nmust B within 5 minutes\n" });
  await sender.sees("#scenario-status", "1 of 1 pass");
  await sender.click("Take it away", "Copy a link");
  const address = await sender.page.getByRole("dialog").getByRole("textbox").inputValue();
  assert.ok(address.startsWith(`${url}#rules=1.`));
  const receiver = await start(t, { address });
  await receiver.sees("#scenario-status", "1 of 1 pass");
  assert.equal(await receiver.text(), rules);
  assert.equal(receiver.page.url(), url);
});

test("a link that cannot be opened says why, and changes nothing", async (t) => {
  const bench = await startWith(t, RULES);
  const packed = (text) => `1.${deflateSync(text).toString("base64url")}`;
  const good = packed(JSON.stringify({ name: "a", rules: TOUR, scenarios: "" }));
  for (const [fragment, cause] of [
    [good.slice(0, -20), "cut short"],
    [`2${good.slice(1)}`, "later version"],
    [packed("null"), "damaged, or was cut"],
    [packed(" ".repeat(50 << 20)), "more than 4 MiB"],
  ]) {
    await bench.page.evaluate((it) => (location.hash = `rules=${it}`), fragment);
    await bench.sees("#notice", cause);
  }
  assert.equal(await bench.text(), RULES);
});

test("text from a file or a link stays text", async (t) => {
  const evil = "<img src=x onerror=alert(1)></script><u>";
  const rules = TOUR.replace("Fire safety", evil).replace("R2 when", `// wfcheck: allow(redundancy) ${evil}\n  R2 when`);
  const scenarios = `scenario ${evil}\nat 0: Smoke\nmust Comfort\n`;
  const fragment = deflateSync(JSON.stringify({ name: evil, rules, scenarios })).toString("base64url");
  const bench = await start(t, { address: `${url}#rules=1.${fragment}` });
  await bench.sees(".card .excerpt", evil);
  await bench.sees(".accepted", evil);
  await bench.word("R1").click();
  await bench.sees("#meaning", evil);
  await bench.tab("Scenarios");
  await bench.sees("#scenario-results", evil);
  await bench.tab("Compare");
  await bench.sees(".changes", evil);
  await bench.drop({ [`${evil}.csv`]: `time,event\n0,${evil}\n` });
  await bench.sees("#log-results", "<img");
  await bench.click("Open");
  await bench.sees("#earlier-list", evil);
  assert.equal(await bench.page.locator("img[src], u").count(), 0);
});
