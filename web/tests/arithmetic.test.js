// The page is a build without Z3. It decides what the built-in solver can, and calls the rest unknown.

import assert from "node:assert/strict";
import { test } from "node:test";

import { start } from "./harness.js";

/** Each row has the condition of a trigger, the verdict on whether its rule can fire, and any reason. */
async function expectVacuity(t, rows) {
  const bench = await start(t);
  const definitions = "def_start event A event B measure m: numeric measure n: numeric def_end";
  for (const [place, [condition, verdict, reason = null]] of rows.entries()) {
    await bench.load(`${definitions} rule_start R when A and (${condition}) then B rule_end`, `${place}.sleec`);
    const { results } = JSON.parse((await bench.takeAway("Export as JSON")).text).files[0];
    const vacuity = results.find((it) => it.check === "vacuous");
    assert.deepEqual([vacuity.verdict, vacuity.reason ?? null], [verdict, reason], condition);
  }
}

test("differences are decided", (t) =>
  expectVacuity(t, [
    ["{m} > {n} + 2", "ok"],
    ["{m} > {n} + 2 and {n} > {m}", "issue"],
  ]));

test("linear arithmetic is decided over the integers", (t) =>
  expectVacuity(t, [
    ["3 * {m} + 5 * {n} = 8 and {m} >= 0 and {n} >= 0", "ok"],
    ["3 * {m} + 5 * {n} = 7 and {m} >= 0 and {n} >= 0", "issue"],
    ["{m} + {n} > 3 and {m} - {n} > 3 and {m} < 4", "issue"],
    ["{m} = {n} and {m} + {n} = 1", "issue"],
  ]));

test("products are unknown whatever the truth", (t) =>
  expectVacuity(t, [
    ["{m} * {n} = 391 and {m} > 1 and {n} > 1", "unknown", "solver"],
    ["{m} * {n} = 7 and {m} > 1 and {n} > 1", "unknown", "solver"],
  ]));
