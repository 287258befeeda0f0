import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { about, newTab, project, start, startWith, url } from "./harness.js";

const RULES = about("R1 when A then B");
const EDITED = RULES.replace("B\nrule_end", "B\n  // mine\nrule_end");
const stored = (name) => readFileSync(join(project, "tests/stored/workbench-v1", name), "utf8").trim();

test("work survives a reload and a crash", async (t) => {
  const bench = await startWith(t, RULES);
  await bench.typeRule("// mine");
  await bench.page.reload();
  assert.equal(await bench.text(), EDITED);
  await bench.typeRule("// more");
  const session = await bench.page.context().newCDPSession(bench.page);
  await Promise.all([bench.page.waitForEvent("crash"), void session.send("Page.crash").catch(() => {})]);
  const after = await newTab(bench.page.context());
  assert.match(await after.text(), /mine\n {2}\/\/ more\n/);
});

test("a second tab follows the first", async (t) => {
  const first = await startWith(t, RULES);
  const second = await newTab(first.page.context());
  await second.verdict();
  await first.typeRule("// mine");
  await second.sees("#rules", "// mine");
  await second.typeRule("// yours");
  await first.sees("#rules", "// yours");
  assert.equal(await first.text(), await second.text());
});

test("a tab that has missed another's change keeps both versions", async (t) => {
  const prepare = () => addEventListener("storage", (event) => event.stopImmediatePropagation());
  const first = await startWith(t, RULES, { prepare });
  const second = await newTab(first.page.context());
  await second.verdict();
  await first.typeRule("// mine");
  await second.page.waitForFunction(() => JSON.stringify({ ...localStorage }).includes("// mine"));
  await second.editor.fill(`${RULES}// yours`);
  await second.page.keyboard.type(" too");
  await second.sees("#notice", "works on a copy");
  await second.click("Open", "rules.sleec");
  assert.equal(await second.text(), EDITED);
  await second.click("Open", "Copy of rules.sleec");
  assert.match(await second.text(), /yours/);
});

test("an example or a link opens beside the earlier work, and deleting asks first", async (t) => {
  const bench = await startWith(t, RULES);
  await bench.typeRule("// mine");
  await bench.click("Open", "Take the short tour");
  await bench.sees("#notice", "Your earlier work is kept");
  await bench.page.goto(url + stored("link.txt"));
  await bench.sees("#rules", "Größe");
  await bench.click("Open", "Delete first-example.sleec", "Cancel", "Delete ward.sleec");
  await bench.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  assert.deepEqual(await bench.texts("#earlier-list .link"), ["first-example.sleec", "rules.sleec"]);
  await bench.click("rules.sleec");
  assert.equal(await bench.text(), EDITED);
});

test("it says so if the storage is full, and again keeps the work once there is room", async (t) => {
  const bench = await startWith(t, RULES);
  await bench.page.evaluate(() => {
    for (let size = 1 << 23, text = ""; size >= 1; size /= 2) {
      try {
        localStorage.setItem("filler", text + "x".repeat(size));
        text += "x".repeat(size);
      } catch {
        // Half as much may fit.
      }
    }
  });
  await bench.typeRule("// mine");
  await bench.sees("#trouble", "storage is full");
  assert.equal(await bench.text(), EDITED);
  await bench.page.evaluate(() => localStorage.removeItem("filler"));
  await bench.typeRule("// more");
  await bench.sees("#kept", "Kept in this browser");
  await bench.page.reload();
  assert.match(await bench.text(), /more/);
});

test("it says so if the storage is off, and loses nothing while it is open", async (t) => {
  const prepare = () => {
    const get = () => {
      throw new DOMException("denied", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
  };
  const bench = await startWith(t, RULES, { prepare });
  await bench.sees("#trouble", "storage is turned off");
  await bench.typeRule("// mine");
  await bench.click("Open", "Take the short tour", "Open", "rules.sleec");
  assert.equal(await bench.text(), EDITED);
  const [question] = await Promise.all([bench.page.waitForEvent("dialog"), bench.page.close({ runBeforeUnload: true })]);
  assert.equal(question.type(), "beforeunload");
  await question.accept();
});

test("the store and the link of version 1 open whole", async (t) => {
  const bench = await start(t);
  await bench.page.evaluate((work) => localStorage.setItem("wfcheck.work.1-2", work), stored("work.json"));
  await bench.page.reload();
  const { name, rules, scenarios } = JSON.parse(stored("work.json"));
  assert.deepEqual(await bench.takeAway("Save the rules"), { name, text: rules.replaceAll("\n", "\r\n") });
  await bench.sees("#scenario-status", "1 of 1 pass");
  await bench.tab("Compare");
  await bench.sees(".changes", "The new version differs");
  const linked = await start(t, { address: url + stored("link.txt") });
  assert.equal((await linked.takeAway("Save the scenarios")).text, scenarios);
  assert.equal(await linked.text(), rules);
});

test("an entry of a later version is left alone, and can be saved", async (t) => {
  const [bench, later] = [await start(t), '{"version":2,"rules":"mine"}'];
  await bench.page.evaluate((work) => localStorage.setItem("wfcheck.work.1-2", work), later);
  await bench.page.reload();
  await bench.click("Start from nothing", "Open");
  assert.equal((await bench.saved("Save a copy")).text, later);
});
