// Runs wfcheck in temporary folders, and opens what it writes in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const project = fileURLToPath(new URL("../..", import.meta.url));
const target = process.env.CARGO_TARGET_DIR ?? "target";
export const wfcheck = resolve(project, process.env.WFCHECK ?? join(target, "debug/wfcheck"));

const scratch = mkdtempSync(join(tmpdir(), "wfcheck-browser-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** @param {string} name */
export function caseStudy(name) {
  return readFileSync(join(project, "case-studies", `${name}.sleec`), "utf8");
}

/**
 * Writes the files to a new folder, and runs a command on them there.
 * @param {Record<string, string>} files The text for each name.
 * @param {string[]} command With its options.
 */
export function report(files, command = ["check"]) {
  const folder = mkdtempSync(join(scratch, "report-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const options = ["--format", "html", "--output", "report.html"];
  const run = spawnSync(wfcheck, [...command, ...options, "--", ...Object.keys(files)], { cwd: folder });
  assert.ifError(run.error);
  assert.ok(run.status === 0 || run.status === 1, `${run.stderr}`);
  return { folder, url: pathToFileURL(join(folder, "report.html")).href };
}

/**
 * Opens a page for the length of one test, which fails if the page reports any error.
 * @param {import("node:test").TestContext} test
 * @param {{url: string}} address
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(test, { url }, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  /** @type {string[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  // The limit is there to end a wait for what never comes, and must not depend on speed.
  page.setDefaultTimeout(300_000);
  await page.goto(url);
  return page;
}
