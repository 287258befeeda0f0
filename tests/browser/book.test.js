// The report's rule book and table of sources, used as someone who signs would use them.

import assert from "node:assert/strict";
import { test } from "node:test";

import { getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";

import { open, report } from "./harness.js";

const markup = `<img src=x onerror="document.title='run'"></dd></table> & <b>bold</b>`;
const address = `https://example.org/${"regulation".repeat(12)}`;
const numbers = Array.from({ length: 30 }, (_, place) => place + 1);

const written = report({
  "rules.sleec": `def_start event Fall event Film event Ask event Leave event Wave
    ${numbers.map((number) => `event In${number} event Out${number}`).join(" ")}
    state private: from Ask until Leave
    def_end
    rule_start
    // ${markup}
    // wfcheck: owner ${markup}
    // wfcheck: source ${markup}
    Help when Fall then Film within 5 seconds
    Privacy never Film when private // wfcheck: source ${address}
    Again when Fall then Film within 9 seconds // wfcheck: source Act s. 4
    Once when Leave then Wave
    Twice when Leave then Wave within 9 seconds // wfcheck: source Act s. 4
    ${numbers.map((n) => `Row${n}x when In${n} then Out${n} // wfcheck: owner Owner${n}x`).join("\n")}
    group urgent: Help, Again
    urgent overrides Privacy
    rule_end`,
});

/** @param {import("playwright-core").Page} page @param {string} name */
const entry = (page, name) =>
  page.locator(".entry", { has: page.locator("h4", { hasText: new RegExp(`^${name} `) }) });

test("links lead from a rule to its group, its state, its source and its finding", async (t) => {
  const page = await open(t, written);
  const target = () => page.locator(":target").innerText();
  await entry(page, "Privacy").getByRole("link", { name: "private" }).click();
  assert.match(await target(), /^private .*Ask.*Leave.*Used by\s+Privacy/s);
  await entry(page, "Privacy").getByRole("link", { name: "group urgent" }).click();
  await page.locator(":target").getByRole("link", { name: "Again" }).click();
  assert.match(await target(), /Again requires Film within 9 seconds.*Overrides\s+Privacy/s);

  // The search hides the finding, and the link from the table shows it again.
  await page.getByRole("searchbox").fill("nothing like this");
  await entry(page, "Again").getByRole("link", { name: "Act s. 4" }).click();
  await page.locator(":target").getByRole("link", { name: "Finding 1" }).click();
  assert.ok(await page.locator("#finding1").isVisible());
});

test("an owner, a source and a comment stay text", async (t) => {
  const page = await open(t, written);
  const help = entry(page, "Help");
  assert.equal(await help.locator(".comment").innerText(), markup);
  assert.deepEqual((await help.locator("dd").allInnerTexts()).slice(0, 2), [markup, markup]);
  assert.equal(await page.locator(".sources tbody th").first().innerText(), markup);
  assert.equal(await page.locator("img, a:not([href^='#'])").count(), 0);
});

test("on a phone, nothing is too wide and the findings of a source still show", async (t) => {
  const page = await open(t, written, { viewport: { width: 390, height: 800 } });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  const row = page.locator(".sources tr", { hasText: "Act s. 4" });
  assert.ok(await row.getByRole("link", { name: "Finding 1" }).isVisible());
});

test("in print, the rule book starts a page, and a rule stays with its owner", async (t) => {
  const page = await open(t, written);
  const pdf = await getDocument(new Uint8Array(await page.pdf({ format: "A4" }))).promise;
  const pages = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const { items } = await (await pdf.getPage(number)).getTextContent();
    pages.push(items.map((item) => ("str" in item ? item.str : "")).join(""));
  }
  const book = pages.filter((text) => /Row\d+x requires/.test(text));
  assert.ok(book.length > 1);
  assert.match(book[0], /^(\d+ of \d+)?Rule book/);
  for (const number of numbers) {
    const text = book.find((it) => it.includes(`Row${number}x requires`));
    assert.ok(text?.includes(`Owner${number}x`), `Row${number}x`);
  }
});
