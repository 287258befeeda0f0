// Opens the built page from disk in Chromium. A test fails if the page reports an error, or if any
// request leaves it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const project = fileURLToPath(new URL("../..", import.meta.url));
export const built = join(project, "web/dist/wfcheck.html");
export const url = pathToFileURL(built).href;
export const TOUR = readFileSync(join(project, "web/src/examples/tour.sleec"), "utf8");

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

/** A file with these rules, about the events A to D and the Boolean measure p if they use them. */
export function about(rules) {
  const events = ["A", "B", "C", "D"].filter((it) => new RegExp(`\\b${it}\\b`).test(rules)).map((it) => `  event ${it}\n`);
  const measure = rules.includes("{p}") ? "  measure p: boolean\n" : "";
  return `def_start\n${events.join("")}${measure}def_end\nrule_start\n  ${rules}\nrule_end\n`;
}

export class Workbench {
  constructor(page) {
    this.page = page;
    this.editor = page.getByRole("textbox", { name: "Rules", exact: true });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" }).first();
  }

  async click(...names) {
    for (const name of names) await this.button(name).click();
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  /** Waits until an element has this text, and is not marked as out of date. */
  sees(selector, text) {
    return this.page.locator(`${selector}:not(.stale, .stale *)`).filter({ hasText: text }).first().waitFor();
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  /** The headline, once the rules have been checked. */
  async verdict() {
    return this.page.locator("#verdict[data-tone]:not([data-tone=checking])").textContent();
  }

  async drop(files, selector = "body") {
    const encoded = Object.entries(files).map(([name, contents]) => [name, Buffer.from(contents).toString("base64")]);
    const dataTransfer = await this.page.evaluateHandle((all) => {
      const transfer = new DataTransfer();
      for (const [name, digits] of all) transfer.items.add(new File([Uint8Array.fromBase64(digits)], name));
      return transfer;
    }, encoded);
    await this.page.dispatchEvent(selector, "drop", { dataTransfer });
  }

  /** Opens a file of rules, and gives its headline. */
  async load(contents, name = "rules.sleec") {
    await this.drop({ [name]: contents });
    await this.page.waitForFunction((it) => document.title.startsWith(`${it} ·`), name);
    return this.verdict();
  }

  async choose(buttonName, name, contents) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click(buttonName)]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
  }

  /** The name and the text of the file that a button saves. */
  async saved(buttonName) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.click(buttonName)]);
    return { name: download.suggestedFilename(), text: readFileSync(await download.path(), "utf8") };
  }

  async takeAway(buttonName) {
    await this.click("Take it away");
    const file = await this.saved(buttonName);
    await this.page.keyboard.press("Escape");
    return file;
  }

  async text() {
    return (await this.takeAway("Save the rules")).text;
  }

  /** The first word of the rules that is just this. */
  word(word) {
    return this.editor.getByText(word, { exact: true }).first();
  }

  /** Types on a new line before `rule_end`. */
  async typeRule(text) {
    await this.editor.focus();
    for (const key of ["Control+End", "ArrowUp", "ArrowLeft", "Enter"]) await this.page.keyboard.press(key);
    await this.page.keyboard.type(text);
  }
}

/** `prepare` is a script that runs in each page before its own. */
export async function start(test, { address = url, prepare, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  const faults = [];
  context.on("weberror", (it) => faults.push(it.error().message));
  context.on("console", (it) => it.type() === "error" && faults.push(it.text()));
  context.on("request", (it) => it.url().startsWith("blob:") || it.url() === address.split("#")[0] || faults.push(it.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  // The limit is there to end a wait for what never comes, and must not depend on speed.
  context.setDefaultTimeout(Number(process.env.WFCHECK_PATIENCE ?? 300_000));
  if (prepare) await context.addInitScript(prepare);
  return newTab(context, address);
}

export async function newTab(context, address = url) {
  const tab = await context.newPage();
  await tab.goto(address);
  return new Workbench(tab);
}

export async function startWith(test, rules, options) {
  const bench = await start(test, options);
  await bench.load(rules);
  return bench;
}
