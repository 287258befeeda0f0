// Times the way from a key press to all findings on the screen. Build the page first, and then run
//   scripts/with-chromium node web/bench.js FILE.sleec…

import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { chromium } from "playwright-core";

const EDITS = 30;

/** In the page: the milliseconds from the next key press to the frame that shows its findings. */
function watchOneEdit() {
  window.taken = new Promise((resolve) => {
    const verdict = document.getElementById("verdict");
    const listener = ({ timeStamp }) => {
      const observer = new MutationObserver(() => {
        if (verdict.dataset.tone === "checking") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      });
      observer.observe(verdict, { attributes: true });
    };
    addEventListener("keydown", listener, { once: true, capture: true });
  });
}

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
console.log("file, median and slowest of 30 edits in ms");
for (const path of process.argv.slice(2)) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(new URL("dist/wfcheck.html", import.meta.url).href);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#start-file")]);
  await chooser.setFiles({ name: basename(path), mimeType: "text/plain", buffer: readFileSync(path) });
  await page.locator("#verdict[data-tone]:not([data-tone=checking])").waitFor();
  await page.getByRole("textbox", { name: "Rules", exact: true }).focus();
  const times = [];
  // The engine keeps nothing from one text to the next, so any edit costs the same.
  for (let edit = 0; edit < EDITS; edit++) {
    await page.waitForTimeout(200);
    await page.evaluate(watchOneEdit);
    await page.keyboard.press("Space");
    times.push(await page.evaluate(() => window.taken));
  }
  times.sort((one, other) => one - other);
  console.log(`${basename(path)}, ${times[EDITS / 2].toFixed(0)}, ${times.at(-1).toFixed(0)}`);
  await page.close();
}
await browser.close();
