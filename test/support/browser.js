import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, test } from "vitest";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
/** Without these, Chromium calls its makers' servers as it starts. Playwright adds a new profile. */
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env.FAIRLOT_TEST_CHROMIUM || paths.find((path) => existsSync(path));
}

/**
 * A `test` whose context has a new `page`. One browser serves the file. A test fails if its page throws or logs an error,
 * and is skipped if there is no Chromium, unless FAIRLOT_TEST_BROWSER=required.
 */
export function browserTest() {
  const executablePath = findChromium();
  let launched;
  afterAll(async () => (await launched)?.close());
  return test.extend({
    page: async ({ skip }, use) => {
      const absence = "there is no chromium on PATH, and FAIRLOT_TEST_CHROMIUM names none";
      if (!executablePath && process.env.FAIRLOT_TEST_BROWSER === "required") throw new Error(absence);
      skip(!executablePath, absence);
      const browser = await (launched ??= chromium.launch({ executablePath, headless: true, args: FLAGS }));
      const page = await browser.newPage();
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await use(page);
      await page.close();
      expect(errors).toEqual([]);
    },
  });
}
