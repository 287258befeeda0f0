// The page and the command line give the same JSON.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { test } from "node:test";

import { project, start } from "./harness.js";

const wfcheck = resolve(project, process.env.WFCHECK ?? join(process.env.CARGO_TARGET_DIR ?? "target", "debug/wfcheck"));
const shared = resolve(project, process.env.WFCHECK_SHARED ?? "../shared");

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true }).filter((it) => it.endsWith(".sleec")).sort().map((it) => join(folder, it));
}

async function compare(t, paths) {
  const bench = await start(t);
  const differing = [];
  assert.ok(paths.length > 0);
  for (const path of paths) {
    const name = basename(path);
    const run = spawnSync(wfcheck, ["check", "--format", "json", name], { cwd: dirname(path), encoding: "utf8", maxBuffer: 1 << 28 });
    assert.ifError(run.error);
    await bench.page.evaluate(() => localStorage.clear() ?? (document.title = ""));
    await bench.load(readFileSync(path), name);
    if ((await bench.takeAway("Export as JSON")).text !== run.stdout) differing.push(path);
  }
  t.diagnostic(`${paths.length} files`);
  assert.deepEqual(differing, []);
}

test("on the case studies", (t) => compare(t, filesUnder(join(project, "case-studies"))));

test("on each shared file with expected verdicts", { skip: !existsSync(shared) && `there is no ${shared}` }, (t) => {
  const hasVerdicts = (path) => [path.replace(/sleec$/, "expected.tsv"), join(dirname(path), "cores.tsv")].some(existsSync);
  return compare(t, filesUnder(shared).filter(hasVerdicts));
});
