import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { about, built, project, start, TOUR } from "./harness.js";

test("the page is at most 3 MB compressed", () => {
  assert.ok(gzipSync(readFileSync(built)).length <= 3e6);
});

test("the tour leads from a conflict to a comparison", async (t) => {
  const bench = await start(t, { offline: true });
  await bench.sees("h1", "Find what is wrong with a set of rules");
  await bench.click("Take the short tour");
  assert.equal(await bench.verdict(), "1 issue to review");
  await bench.click("Next", "Decide", "Let R1 win", "Next", "Smoke");
  await bench.sees(".due", "CallHelp within 5 minutes");
  await bench.click("Next");
  await bench.sees(".changes h1", "The new version differs");
  await bench.click("Finish");
  assert.deepEqual(await bench.texts("#guide"), [""]);
});

test("the tutorial shows the rules and the finding of the tour", async (t) => {
  const [bench, tutorial] = [await start(t), readFileSync(join(project, "docs/tutorial.md"), "utf8")];
  assert.ok(tutorial.includes(TOUR));
  await bench.click("Take the short tour");
  await bench.sees(".card .story", tutorial.match(/^> .*/gm).map((it) => it.slice(2)).join(" "));
});

test("each case study opens with its findings and its scenarios", async (t) => {
  const bench = await start(t);
  for (const name of [/^Medication robot/, /^Home-care robot/, /^Exam proctor/, /^Farm drone/]) {
    await bench.click(name);
    assert.match(await bench.verdict(), /^\d+ issues to review/);
    await bench.sees("#scenario-status", /Scenarios: \d+ of \d+ pass/);
    await bench.click("Open");
  }
  assert.equal((await bench.texts("#earlier-list li")).length, 4);
});

test("an empty file says what to do", async (t) => {
  const bench = await start(t);
  await bench.click("Start from nothing");
  await bench.sees(".empty", "No rules yet");
});

test("a file opens in any encoding, and keeps its line ends", async (t) => {
  const text = about("// Größe\n  R1 when A then B").replaceAll("\n", "\r\n");
  for (const bytes of [Buffer.from(text, "latin1"), Buffer.from(`\uFEFF${text}`, "utf16le"), Buffer.from(`\uFEFF${text}`)]) {
    const bench = await start(t);
    await bench.choose("Open your own file", "mine.sleec", bytes);
    assert.equal(await bench.verdict(), "No issues found");
    assert.deepEqual(await bench.takeAway("Save the rules"), { name: "mine.sleec", text });
  }
});

test("files that are dropped on the text open, and do not go into it", async (t) => {
  const bench = await start(t);
  await bench.load(TOUR, "first.sleec");
  const rules = about("R1 when A then B");
  await bench.drop({ "own.scenarios": "at 0: A\nmust B\n", "own.sleec": rules }, "#rules .cm-content");
  await bench.sees("#scenario-status", "1 of 1 pass");
  assert.equal(await bench.text(), rules);
});

test("what is no text is refused with the cause", async (t) => {
  const bench = await start(t);
  await bench.drop({ "rules.docx": Buffer.from("PK\x03\x04\x14\0\x06\0\b\0\0\0!\0", "latin1") });
  await bench.sees("#notice", /Word|ZIP|not .*text/i);
  assert.ok(await bench.button("Start from nothing").isVisible());
});

test("it works on a static host", async (t) => {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(readFileSync(built)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const bench = await start(t, { address: `http://127.0.0.1:${server.address().port}/` });
  t.after(() => server.close());
  assert.equal(await bench.load(TOUR), "1 issue to review");
});
