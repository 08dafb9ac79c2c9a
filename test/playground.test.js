import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect } from "vitest";
import { browserTest } from "./support/browser.js";

const test = browserTest();
const folder = mkdtempSync(join(tmpdir(), "fairlot-playground-"));
const file = join(folder, "playground.html");
const WAIT = { timeout: 120_000 };

beforeAll(() => void execFileSync(process.execPath, ["scripts/build-playground.mjs", file]));
afterAll(() => rmSync(folder, { recursive: true }));

/** Resolves to what the page has asked for since, other than itself. */
async function open(page, scenario) {
  const requests = [];
  page.setDefaultTimeout(WAIT.timeout);
  page.on("request", (request) => request.isNavigationRequest() || requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  await page.selectOption("#scenario", scenario);
  await page.selectOption("#speed", "2 hours a second");
  return requests;
}

const textOf = (page, selector) => expect.poll(() => page.innerText(selector), WAIT);

test("shows shares, waits and reasons from one file, and follows an edit of the queues", async ({ page }) => {
  const requests = await open(page, "Two teams");
  await textOf(page, "#totals").toMatch(/[1-9]\d* jobs finished/);
  await page.fill("#settings textarea", "queues:\n  research: { maximum: { gpus: 1 } }\n  prod:\n");
  await textOf(page, "#waiting").toMatch(/never fit.*root\.research/);
  await textOf(page, "#reasons .legend").toContain("NEVER_FITS_QUEUE");
  expect(await page.locator(".plot canvas").count()).toBe(3);
  expect(requests).toEqual([]);
});

test("preempts once it is told to", async ({ page }) => {
  await open(page, "Taking room back");
  await textOf(page, "#totals").toMatch(/[1-9]\d* jobs finished.* 0 containers preempted/);
  await page.fill("#settings textarea", "preemption: true\nqueues: { batch: {}, web: {} }");
  await textOf(page, "#totals").toMatch(/[1-9]\d* containers preempted/);
});

test("names the cause of a bad change, and goes on", async ({ page }) => {
  await open(page, "A gang among small jobs");
  for (const [settings, cause] of [
    ["queues: {", "line 1"],
    ["queues: *none", "alias"],
    ["queues: { training: { wieght: 2 }, notebooks: {} }", "wieght"],
    ["queues: { training: {} }", "root.notebooks"],
  ]) {
    await page.fill("#settings textarea", settings);
    await textOf(page, "#settings .notice").toContain(cause);
  }
  await page.fill("#load [name=queue]", "<b>nowhere</b>");
  await page.click("text=Add load");
  await textOf(page, "#load .notice").toContain("<b>nowhere</b>");
  await page.fill("#machines [name=resources]", "gpus:many");
  await page.click("text=Change machines");
  await textOf(page, "#machines .notice").toContain("many");
  await textOf(page, "#totals").not.toBe(await page.innerText("#totals"));
});

test("adds and removes load and machines", async ({ page }) => {
  await open(page, "A gang among small jobs");
  await page.fill("#machines [name=count]", "1");
  await page.click("text=Change machines");
  await textOf(page, "#reasons .legend").toContain("NEVER_FITS");
  for (let left = 3; left > 0; left--) await page.locator("#load li button").first().click();
  await textOf(page, "#totals").toContain(" 0 waiting");
  await page.fill("#load [name=resources]", "gpus:9");
  await page.click("text=Add load");
  await textOf(page, "#waiting tbody").toMatch(/dee.*can never fit/);
});
