// The page that compares two versions, used as someone who signs would use it.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";

import { open, report } from "./harness.js";

const before = `def_start
  event Fall event Call event DoseDue event Dispense event Record event Refuse
  measure risk: scale(low, high)
def_end
rule_start
  // wfcheck: owner Head nurse
  // wfcheck: source Care standard 4.2
  Help when Fall and risk > low then Call within 5 minutes
  Dose when DoseDue then Dispense within 10 minutes
  Respect when Refuse then not Dispense within 1 hours
  Log when Call then Record
rule_end
`;
const after = `def_start
  event UserFell event Call event DoseDue event Dispense event Record event Refuse
  measure risk: scale(low, medium, high)
def_end
rule_start
  // wfcheck: owner Head nurse
  // wfcheck: source Care standard 4.2
  Help when UserFell and risk > low then Call within 2 minutes
  Dose when DoseDue then Dispense within 10 minutes
  Respect when Refuse then not Dispense within 1 hours
  // wfcheck: owner Data protection officer
  Privacy never Record when risk = low
  Respect overrides Dose
rule_end
`;
const files = { "old.sleec": before, "new.sleec": after };
const changes = report(files, ["diff", "--renamed", "Fall=UserFell"]);

test("each change has its words, its owner and its example", async (t) => {
  const page = await open(t, changes);
  const titles = ["Help is stricter", "Dose is laxer", "Privacy is new", "Log is gone"];
  assert.deepEqual(await page.locator("article h3").allInnerTexts(), titles);
  const help = page.locator("#change1");
  assert.deepEqual(await help.locator("del, ins").allTextContents(), ["5 ", "2 "]);
  assert.match(await help.innerText(), /Owner Head nurse\s+Source Care standard 4\.2/);
  assert.deepEqual(await help.locator(".lane p > b:not(:empty)").allInnerTexts(), [
    "Help (old)",
    "Help (new)",
  ]);
  assert.match(await page.locator("#change2 .cause").innerText(), /Respect overrides Dose/);
  assert.equal(await page.locator("#priorities li").innerText(), "Respect now overrides Dose.");
  assert.match(await page.locator("#matching").innerText(), /"risk is above low" is true/);
});

test("every link leads somewhere, and a line's link to that version's text", async (t) => {
  const page = await open(t, changes);
  const dead = await page
    .locator("a")
    .evaluateAll((links) =>
      links
        .map((link) => link.getAttribute("href") ?? "")
        .filter((href) => !document.getElementById(href.slice(1))),
    );
  assert.deepEqual(dead, []);
  await page.locator("#change1 .old").getByRole("link").click();
  assert.match(await page.locator(":target").innerText(), /within 5 minutes/);
});

test("nothing sticks out of the page at any width", async (t) => {
  for (const width of [360, 768, 1200]) {
    const page = await open(t, changes, { viewport: { width, height: 800 } });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
});

test("the sheet with the signature identifies both files", async (t) => {
  const page = await open(t, changes);
  const pdf = await getDocument({ data: new Uint8Array(await page.pdf()) }).promise;
  const sheets = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    sheets.push(items.map((item) => ("str" in item ? item.str : "")).join(""));
  }
  const sheet = sheets.find((text) => text.includes("Name and role")) ?? "";
  for (const [name, text] of Object.entries(files)) {
    assert.ok(sheet.includes(name + createHash("sha256").update(text).digest("hex")), sheet);
  }
});
