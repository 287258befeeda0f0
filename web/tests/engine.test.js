import assert from "node:assert/strict";
import { test } from "node:test";

import { about, start, startWith, TOUR } from "./harness.js";

const DEEPEST = 198;
const RULES = about("R1 when A then B");

/** Keeps each worker under its name, and makes a request that holds STALL take for ever. */
function spyOnWorkers() {
  window.workers = {};
  window.Worker = class extends Worker {
    constructor(script, { name }) {
      super(script, { name });
      window.workers[name] = Object.assign(this, { name });
    }

    postMessage(message) {
      if (this.name !== "review" || !`${message}`.includes("STALL")) return super.postMessage(message);
      window.stalled = this;
      setTimeout(() => this.onmessage({ data: "alive" }));
    }

    terminate() {
      this.isEnded = true;
      super.terminate();
    }
  };
}

test("old results are not shown as current, and an edit ends stale work", async (t) => {
  const bench = await startWith(t, TOUR, { prepare: spyOnWorkers });
  await bench.typeRule("// STALL");
  await bench.page.waitForFunction(() => window.stalled);
  assert.deepEqual(await bench.texts("#verdict"), ["Checking…"]);
  assert.equal(await bench.page.locator("#found.stale[inert]").count(), 1);
  assert.equal(await bench.page.locator(".cm-lintRange, .marked").count(), 0);
  await bench.word("R4").click();
  await bench.sees("#meaning", "R4 requires Comfort");
  await bench.editor.fill(RULES);
  assert.equal(await bench.verdict(), "No issues found");
  assert.ok(await bench.page.evaluate(() => window.stalled.isEnded));
});

test("a worker that dies is replaced, and the text is intact", async (t) => {
  const bench = await startWith(t, RULES, { prepare: spyOnWorkers });
  await bench.page.evaluate(() => Object.values(window.workers).forEach((it) => it.terminate()));
  await bench.editor.fill(TOUR);
  assert.equal(await bench.verdict(), "1 issue to review");
  await bench.sees(".word-event", "Smoke");
  assert.equal(await bench.text(), TOUR);
});

test("a query that needs Z3 is unknown, and says what can decide it", async (t) => {
  const definitions = "def_start event A event B measure m: numeric measure n: numeric def_end";
  const bench = await startWith(t, `${definitions} rule_start R when A and ({m} * {n} = 391 and {m} > 1 and {n} > 1) then B rule_end`);
  assert.match(await bench.verdict(), /undecided/);
  await bench.sees(".card.unknown", "the installed wfcheck has Z3, and can decide it");
});

test("files at the nesting limit work, and those over it get the usual message", async (t) => {
  const bench = await start(t);
  const shapes = {
    brackets: (depth) => `R1 when A and ${"(".repeat(depth)}{p}${")".repeat(depth)} then B`,
    negations: (depth) => `R1 when A and ${"not ".repeat(depth)}{p} then B`,
    fallbacks: (depth) => `R1 when A then B${" within 1 second otherwise B".repeat(depth)}`,
    groups: (depth) => `R1 when A then ${"{".repeat(depth)}B${" unless {p}}".repeat(depth)}`,
  };
  for (const [name, shape] of Object.entries(shapes)) {
    assert.doesNotMatch(await bench.load(about(shape(DEEPEST)), `${name}.sleec`), /error|Not checked/, name);
    await bench.word("R1").click();
    await bench.sees("#meaning", "R1 requires");
    assert.equal(await bench.load(about(shape(5000)), `${name}-deeper.sleec`), "1 error to review", name);
    await bench.sees(".card.error", /nest/);
  }
});

test("a file over the limit on size gets the usual message", async (t) => {
  const bench = await start(t);
  await bench.choose("Open your own file", "large.sleec", Buffer.alloc(33 << 20, " "));
  await bench.sees("#notice", "32 MiB");
});
