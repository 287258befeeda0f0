// The HTML report, used as a reader would use it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";

import { caseStudy, open, report, wfcheck } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const medication = report({ "rules.sleec": caseStudy("medication-robot") });
const folder = report({
  "corrected.sleec": caseStudy("exam-proctor-corrected"),
  "drone.sleec": caseStudy("farm-drone"),
  "robot.sleec": caseStudy("medication-robot"),
});

/** Defines the events from A to F that the blocks use. @param {string} blocks */
function withEvents(blocks) {
  const events = [...new Set(blocks.match(/\b[A-F]\b/g))].map((name) => `event ${name}`);
  return `def_start ${events.join(" ")} def_end\n${blocks}\n`;
}

/** @param {string} blocks */
const reportOn = (blocks) => report({ "rules.sleec": withEvents(blocks) });

/** The ids of the cards that are not hidden. @param {Page} page */
const shown = (page) =>
  page.locator("article:visible").evaluateAll((cards) => cards.map((card) => card.id));

/** @param {Page} page @param {string} text */
async function find(page, text) {
  await page.getByRole("searchbox").fill(text);
  return shown(page);
}

/** Whether the middle of an element is on the screen, with nothing over it. @param {Element} it */
function isInSight(it) {
  const { x, y, width, height } = it.getClientRects()[0];
  return it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}

test("filters, search and links work together", async (t) => {
  const page = await open(t, medication);
  assert.equal((await shown(page)).length, 5);
  await page.getByLabel("Situational conflict").uncheck();
  assert.equal((await shown(page)).length, 3);
  assert.deepEqual(await find(page, "r19"), ["finding1"]);
  await page.locator(".back a[href='#finding2']").first().click();
  assert.equal((await shown(page)).length, 5);
  assert.ok(await page.locator("#finding2 h3").evaluate(isInSight));
});

test("a name is found only as a whole, and other text anywhere", async (t) => {
  const pairs = [["R1", "A"], ["R19", "B"], ["R1.2", "C"], ["R1_b", "D"], ["Q-R1", "E"]];
  const rules = pairs.map(([name, event], place) =>
    `Same${place} when ${event} then F\n${name} when ${event} then F within 9 seconds`);
  // Without this comment, a warning about SLEEC-TK's reading would name the rules too.
  const blocks = `// wfcheck: reading legos\nrule_start\n${rules.join("\n")}\nrule_end`;
  const page = await open(t, reportOn(blocks));
  for (const [place, [name, event]] of pairs.entries()) {
    assert.deepEqual(await find(page, name.toLowerCase()), [`finding${place + 1}`], name);
    assert.deepEqual(await find(page, event), [`finding${place + 1}`], event);
  }
  assert.equal((await find(page, "sam")).length, 5);
  assert.deepEqual(await find(page, "(["), []);
});

test("the search passes over patch ids", async (t) => {
  const page = await open(t, medication);
  const command = await page.getByText("--apply").first().innerText();
  assert.deepEqual(await find(page, command.slice(-8)), []);
  assert.deepEqual(await find(page, "R1"), []);
});

test("the finding last opened obeys the search", async (t) => {
  const page = await open(t, medication);
  await page.locator(".index a[href='#finding2']").click();
  assert.deepEqual(await find(page, "R19"), ["finding1"]);
});

for (const javaScriptEnabled of [true, false]) {
  test(`the finding last opened obeys the filters, scripts: ${javaScriptEnabled}`, async (t) => {
    const page = await open(t, { url: `${medication.url}#finding2` }, { javaScriptEnabled });
    await page.getByLabel("Situational conflict").uncheck();
    assert.equal(await page.locator("#finding2").isVisible(), false);
    assert.equal(await page.locator("article:visible").count(), 3);
  });
}

test("a search brings the hits in a folder's report onto the screen", async (t) => {
  const page = await open(t, folder);
  for (const start of [0, 100_000]) {
    await find(page, "");
    await page.evaluate((y) => scrollTo(0, y), start);
    assert.equal((await find(page, "DrawerForced")).length, 1);
    assert.ok(await page.locator("article:visible h3").evaluate(isInSight));
  }
  await page.locator("nav a[href='#file1']").click();
  assert.ok(await page.locator("#file1 h2").evaluate(isInSight));
});

test("Back, Forward and a reload keep the search and the filters", async (t) => {
  const page = await open(t, medication);
  const state = async () => [
    await page.getByRole("searchbox").inputValue(),
    await page.getByLabel("Situational conflict").isChecked(),
    (await shown(page)).length,
  ];
  await page.getByLabel("Situational conflict").uncheck();
  await find(page, "R19");
  await page.locator("#finding1 a.place").first().click();
  await page.locator(".back a[href='#finding2']").first().click();
  assert.deepEqual(await state(), ["", true, 5]);
  await page.goBack();
  assert.deepEqual(await state(), ["R19", false, 1]);
  await page.goForward();
  assert.deepEqual(await state(), ["", true, 5]);

  // This time the link leads to the current address.
  await find(page, "R19");
  await page.locator(".back a[href='#finding2']").first().click();
  await page.goBack();
  assert.deepEqual(await state(), ["R19", true, 1]);
  await page.goto("about:blank");
  await page.goBack();
  assert.deepEqual(await state(), ["R19", true, 1]);
  await page.reload();
  assert.deepEqual(await state(), ["R19", true, 1]);
});

test("a purpose that a vacuous conflict blocks answers to both filters", async (t) => {
  const page = await open(t, reportOn(`rule_start R1 when A then B R2 when A then not B rule_end
    purpose_start p1 exists A purpose_end`));
  assert.deepEqual(await page.locator(".filters label").allInnerTexts(), [
    " Vacuous conflict",
    " Blocked purpose",
  ]);
  await page.getByLabel("Vacuous conflict").uncheck();
  assert.deepEqual(await shown(page), ["finding1"]);
  await page.getByLabel("Blocked purpose").uncheck();
  assert.deepEqual(await shown(page), []);
  await page.getByLabel("Vacuous conflict").check();
  assert.deepEqual(await shown(page), ["finding1"]);
});

test("a warning is not counted as a finding", async (t) => {
  const rules = "def_start event A event B event Unused def_end rule_start R when A then B rule_end";
  const page = await open(t, report({ "rules.sleec": rules }));
  assert.equal(await page.locator("h1").innerText(), "No issues found");
  assert.match(await page.locator("nav").innerText(), /Findings \(0\) Warnings \(1\)/);
  assert.doesNotMatch(await page.locator("main").innerText(), /Finding \d/i);
  await page.getByRole("link", { name: "Warning 1" }).click();
  assert.ok(await page.locator("#warning1 h3").evaluate(isInSight));
});

test("the sign-off shows open conflicts, also beside a concern that they prevent", async (t) => {
  const page = await open(t, medication);
  const signOff = page.locator(".sign-off");
  assert.match(await signOff.innerText(), /5 findings are still open/);
  const [sound, shaky] = ["c3", "c4"].map((name) => signOff.getByRole("row", { name }));
  assert.match(await shaky.innerText(), /Prevented\s+R5\s+R5 is in an open conflict: Finding 3/);
  const colour = (/** @type {Element} */ it) => getComputedStyle(it).color;
  assert.notEqual(await shaky.locator("b").evaluate(colour), await sound.locator("b").evaluate(colour));
  await shaky.getByRole("link", { name: "Finding 3" }).click();
  assert.match(await page.locator(":target h3").innerText(), /R5 and R6/);
});

test("in print, a signature shares its page with a row that it signs", async (t) => {
  // One file for each number of rows, so that the table ends at every height of a page.
  const files = Array.from({ length: 26 }, (_, last) => {
    const rows = Array.from({ length: last + 1 }, (_, row) => `row${row} when A then not B`);
    const blocks = `rule_start R when A then B rule_end concern_start ${rows.join(" ")} concern_end`;
    return [`${last}.sleec`, withEvents(blocks)];
  });
  const page = await open(t, report(Object.fromEntries(files)));
  const pdf = await getDocument(new Uint8Array(await page.pdf({ format: "A4" }))).promise;
  const signed = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    const text = items.map((item) => ("str" in item ? item.str : "")).join("");
    if (text.includes("Signature")) signed.push(text);
  }
  assert.equal(signed.length, files.length);
  for (const [last, text] of signed.entries()) {
    assert.ok(text.includes(`row${last}`) && text.includes(`${last}.sleec`), text);
  }
  assert.ok(signed.some((text) => !text.includes("row0")), "no table took two pages");
});

test("a patch names its rule and line, and its command works in a shell", async (t) => {
  const name = "-it's  $HOME; <b>&.sleec";
  const rules = withEvents(`rule_start\nR1 when A then B within 5 seconds
    R2 when A then B\n      within 9 seconds\nrule_end`);
  const written = report({ [name]: rules, "other.sleec": rules });
  const page = await open(t, written);
  const patch = page.locator(".patches li").first();
  assert.match(await patch.innerText(), /R2, line 4/);
  const command = await patch.getByText("--apply").innerText();
  execFileSync("sh", ["-c", `wfcheck() { "$0" "$@"; }; ${command}`, wfcheck], { cwd: written.folder });
  assert.doesNotMatch(readFileSync(join(written.folder, name), "utf8"), /R2/);
  assert.equal(readFileSync(join(written.folder, "other.sleec"), "utf8"), rules);
});

/** The words that are split between lines. */
function brokenWords() {
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const [range, broken] = [document.createRange(), /** @type {string[]} */ ([])];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: word, index } of (node.textContent ?? "").matchAll(/\w+/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const lines = new Set([...range.getClientRects()].map((box) => Math.round(box.top)));
      if (lines.size > 1 && !node.parentElement?.closest("svg")) broken.push(word);
    }
  }
  return broken;
}

/** The labels of an axis that run into the one before, or out of their chart. @param {Element} axis */
function unreadableLabels(axis) {
  const labels = [...axis.querySelectorAll("text")];
  const chart = /** @type {Element} */ (axis.parentElement);
  const { left, top } = chart.getBoundingClientRect();
  const unreadable = labels.filter((label, place) => {
    const box = label.getBoundingClientRect();
    if (box.left < left || box.top < top || box.right > left + chart.scrollWidth + 1) return true;
    if (place === 0) return false;
    const [before, style] = [labels[place - 1].getBoundingClientRect(), getComputedStyle(label)];
    // Slanting labels are parallel, so what counts is the distance between their baselines.
    const slant = Math.abs(new DOMMatrix(style.transform).b);
    return slant ? (box.left - before.left) * slant < parseFloat(style.fontSize) : box.left < before.right;
  });
  return unreadable.map((label) => label.textContent);
}

/** A conflict at the end of a chain of rules, whose timeline has long labels. @param {number} links */
function chain(links) {
  const steps = Array.from({ length: links }, (_, step) => step);
  const rules = steps.map((step) =>
    `R${step} when Step${step} then Step${step + 1} within [3725 seconds, 3731 seconds]`);
  return `def_start ${[...steps, links].map((step) => `event Step${step}`).join(" ")} def_end
    rule_start\n${rules.join("\n")}\nrule_end
    concern_start c when Step0 then Step${links} within 9 days concern_end`;
}

const chains = report({ "short.sleec": chain(1), "middle.sleec": chain(3), "long.sleec": chain(9) });

for (const width of [390, 700, 1200]) {
  test(`at ${width} px, no word is split and every axis can be read`, async (t) => {
    for (const written of [folder, chains]) {
      const page = await open(t, written, { viewport: { width, height: 800 } });
      assert.deepEqual(await page.evaluate(brokenWords), []);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      const axes = await page.locator(".axis").all();
      assert.ok(axes.length >= 3);
      for (const axis of axes) assert.deepEqual(await axis.evaluate(unreadableLabels), []);
    }
  });
}

test("Shift+Tab never puts the focus under the filter bar", async (t) => {
  const page = await open(t, medication, { viewport: { width: 820, height: 500 } });
  const links = page.locator("section a");
  // Each link in turn is put under the bar, and then reached from the next one.
  for (let place = 0; place < 12; place++) {
    await links.nth(place + 1).focus();
    await links.nth(place).evaluate((link) => scrollBy(0, link.getBoundingClientRect().top - 8));
    await page.keyboard.press("Shift+Tab");
    assert.ok(await page.locator(":focus").evaluate(isInSight), `link ${place}`);
  }
});
