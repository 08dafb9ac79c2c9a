// Packs both packages, installs each outside the checkout, and runs program.ts in every way that the docs promise.
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { packCore, packWhole } from "../../scripts/packing.mjs";
import { browserTest } from "../support/browser.js";
import { BUNDLERS } from "./bundlers.js";

const PROGRAM = readFileSync(new URL("program.ts", import.meta.url), "utf8");
const OUTCOME = JSON.stringify({
  offers: Array(2).fill([4, 4]),
  placements: Array(2).fill(["west-1"]),
  copies: { agents: [499, 500], areSnapshotsEqual: true },
  dispatches: [0, 0, 0],
  refusal: "INVALID_ARGUMENT",
});
const PRINTED = { stdout: `${OUTCOME}\n`, stderr: "" };
const BLOCK_BYTES = 4096;
const RUNTIMES = { deno: ["run", "--no-lock", "--no-prompt"], bun: ["--no-install"] };

const inBrowser = browserTest();
const root = mkdtempSync(join(tmpdir(), "fairlot-embedding-"));
afterAll(() => rmSync(root, { recursive: true }));

const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
const run = (cwd, file, ...args) =>
  promisify(execFile)(file, args, { cwd, env, timeout: 300_000 }).catch(({ message, stdout }) => {
    throw new Error(message + stdout);
  });
const node = (cwd, ...args) => run(cwd, process.execPath, ...args);
const isOnPath = (program) => spawnSync(program, ["--version"], { env }).status === 0;

/** What the page prints first, and how many workers it has started by then. */
async function visit(page, script, headers = {}) {
  const server = createServer(({ url }, response) => {
    if (url === "/main.js") response.setHeader("content-type", "text/javascript").end(readFileSync(script));
    else
      response
        .writeHead(200, { "content-type": "text/html", ...headers })
        .end('<script type="module" src="/main.js"></script>');
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  let workers = 0;
  page.on("worker", () => workers++);
  const printed = new Promise((resolve, reject) => {
    page.on("console", (message) => message.type() === "log" && resolve(message.text()));
    page.on("pageerror", reject);
  });
  const [line] = await Promise.all([printed, page.goto(`http://127.0.0.1:${server.address().port}/`)]);
  return { line, workers };
}

describe.each([
  ["fairlot-core", packCore],
  ["fairlot", packWhole],
])("%s", (name, pack) => {
  const project = join(root, name);
  const tsc = (...args) =>
    node(project, resolve("node_modules/typescript/bin/tsc"), "--strict", "--target", "es2022", ...args);
  const bundles = new Map();

  /** Into a folder from which no node_modules can be found. */
  function bundle(bundler, target) {
    const folder = join(root, `${name}-${bundler}-${target}`);
    if (!bundles.has(folder)) bundles.set(folder, BUNDLERS[bundler][target](project, folder));
    return bundles.get(folder);
  }

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), "{}");
    await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", await pack(root));
    for (const file of ["main.mts", "main.cts", "classic.ts"]) {
      writeFileSync(join(project, file), PROGRAM.replace('"fairlot"', `"${name}"`));
    }
    await tsc("--module", "node16", "main.mts", "main.cts");
  }, 600_000);

  test.runIf(name === "fairlot-core")("is at most 12 packages and 8 MB, with no install script", () => {
    const modules = join(project, "node_modules");
    const packages = Object.entries(JSON.parse(readFileSync(join(modules, ".package-lock.json"), "utf8")).packages);
    const files = readdirSync(modules, { recursive: true }).map((file) => statSync(join(modules, file)));
    const bytes = files.reduce((sum, { size }) => sum + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES, 0);
    console.log(`${packages.length} packages, ${(bytes / 1e6).toFixed(1)} MB`);
    expect(packages.length).toBeLessThanOrEqual(12);
    expect(bytes).toBeLessThanOrEqual(8e6);
    expect(packages.filter(([, { hasInstallScript }]) => hasInstallScript)).toEqual([]);
  });

  test.each([
    ["nodenext", ["main.mts", "main.cts"]],
    ["commonjs", ["classic.ts"]],
  ])("has types also under module: %s", async (module, files) => {
    expect(await tsc("--noEmit", "--skipDefaultLibCheck", "--module", module, ...files)).toEqual({
      stdout: "",
      stderr: "",
    });
  });

  test.each(["main.mjs", "main.cjs"])("runs %s in Node", async (file) => {
    expect(await node(project, file)).toEqual(PRINTED);
  });

  test("gives import and require the same classes", async () => {
    const script = `import("${name}").then((imported) => {
      console.log(["FairlotError", "Resources"].map((name) => imported[name] === require("${name}")[name]).join());
    })`;
    expect(await node(project, "--eval", script)).toEqual({ stdout: "true,true\n", stderr: "" });
  });

  for (const [runtime, flags] of Object.entries(RUNTIMES)) {
    test.runIf(isOnPath(runtime))(`runs in ${runtime}`, async () => {
      expect(await run(project, runtime, ...flags, "main.mjs")).toEqual(PRINTED);
      expect(await run(root, runtime, ...flags, await bundle("esbuild", "browser"))).toEqual(PRINTED);
    });
  }

  for (const [bundler, targets] of Object.entries(BUNDLERS)) {
    // Node has no Web Worker, so there a bundle for browsers uses the calling thread.
    test.each(Object.keys(targets))(`runs in Node from ${bundler}'s bundle for %s`, async (target) => {
      expect(await node(root, await bundle(bundler, target))).toEqual(PRINTED);
    });

    inBrowser(`runs on Web Workers in Chromium from ${bundler}'s bundle`, async ({ page }) => {
      const { line, workers } = await visit(page, await bundle(bundler, "browser"));
      expect(line).toBe(OUTCOME);
      expect(workers).toBeGreaterThan(0);
    });
  }

  inBrowser("runs in Chromium where a content security policy forbids workers", async ({ page }) => {
    // The browser logs each refusal as an error, which would fail a test on the page that it is given.
    const strict = await page.context().browser().newPage();
    onTestFinished(() => strict.close());
    const headers = { "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
    expect(await visit(strict, await bundle("esbuild", "browser"), headers)).toMatchObject({ line: OUTCOME });
  });
});
