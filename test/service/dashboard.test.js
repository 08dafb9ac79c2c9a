import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Etcd3 } from "etcd3";
import { beforeEach, expect, onTestFinished } from "vitest";
import { browserTest } from "../support/browser.js";
import { AGENT, SLEEP, eventually, expectFailedRequests, jobIds, open, rowOf, section } from "../support/dashboard.js";
import { freePort, hasEtcd, startEtcd } from "../support/etcd.js";
import { cleanUp, startServer, temporaryFolder, until } from "../support/service.js";

const test = browserTest();
// Later than `afterEach`, since a page that outlives its server logs errors.
beforeEach(() => onTestFinished(cleanUp));

/** Where each part of a meter starts and how wide it is, in percent of what is drawn. */
function partsOf(meter) {
  return meter.evaluate((track) => {
    const percent = (pixels) => Math.round((20 * pixels) / track.clientWidth) * 5 + 0;
    const parts = [...track.children].map((part) => [part.className, [part.offsetLeft, part.offsetWidth].map(percent)]);
    return Object.fromEntries(parts);
  });
}

test("needs a token, and has a strict policy", async () => {
  const server = await startServer({ args: ["--no-agent"] });
  for (const path of ["/", "/dashboard/browser/dashboard/main.js", "/dashboard/styles.css"]) {
    expect((await fetch(server.url + path)).status).toBe(401);
    const { status, headers } = await server.request("GET", path);
    expect(status).toBe(200);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  }
  expect((await server.request("GET", "/dashboard/browser/report/main.js")).status).toBe(404);
});

test("an empty cluster says what to do, and a job appears without a reload", async ({ page }) => {
  const server = await startServer({ args: ["--no-agent"] });
  await open(page, server);
  await page.getByText("There are no agents.").waitFor();
  await page.getByText("There are no jobs yet.").waitFor();
  await rowOf(page, "Queues", "root.default").waitFor();
  expect(await page.locator("body").textContent()).not.toMatch(/NaN|undefined/);
  await server.submit({ id: "first" });
  await rowOf(page, "Jobs", "first").getByText("there are no agents").waitFor();
});

test("shows use against guarantee and maximum, each GPU, and why a job waits", async ({ page }) => {
  const queues = { a: { maximum: { cpus: 6 }, userLimitFactor: 4 }, b: { weight: 3 } };
  const server = await startServer({ config: { agent: AGENT, queues } });
  await server.submit({ id: "whole", queue: "a", resources: "cpus:4;mem:64;gpus:1", command: SLEEP });
  await server.submit({ id: "half", queue: "b", gpuShare: 0.5, command: SLEEP });
  await server.submit({ id: "more", queue: "a", resources: "cpus:3;mem:64", command: SLEEP });
  await open(page, server);
  const cpus = rowOf(page, "Queues", "root.a").locator(".use").first();
  await eventually(() => cpus.textContent()).toBe("4 +3 waiting2 guaranteed, 6 at most");
  expect(await partsOf(cpus.locator(".meter"))).toEqual({
    ...{ used: [0, 25], borrowed: [25, 25], guarantee: [25, 0], barred: [75, 25] },
  });
  const uses = () =>
    page.locator(".gpu").evaluateAll((gpus) => gpus.map(({ dataset }) => dataset.tip.split(": ")[1]).sort());
  await eventually(uses).toEqual(["100% taken by whole", "50% taken by half", "free", "free"]);
  await eventually(() => page.locator('[data-key="GPUs"] .number').textContent()).toBe("1.5 of 4");
  await eventually(() => rowOf(page, "Jobs", "more").textContent()).toMatch(/of its maximum of cpus:6/);

  await page.getByRole("link", { name: /taken by half/ }).click();
  await page.getByRole("dialog").getByText("sleep 600").waitFor();
  await page.keyboard.press("Escape");
  await server.call("POST", "/v1/jobs/whole/kill");
  await eventually(() => rowOf(page, "Jobs", "more").textContent()).toMatch(/^morerunning/);
  await eventually(() => cpus.textContent()).toBe("32 guaranteed, 6 at most");
  expect((await partsOf(cpus.locator(".meter"))).borrowed).toEqual([25, 10]);
});

test("filters and pages jobs, and a refresh keeps focus, selection and scroll", async ({ page }) => {
  const server = await startServer({ args: ["--no-agent"], config: { queues: { a: {}, b: {} } } });
  for (let n = 0; n < 20; n++)
    await server.submit({ id: `j${n}`, queue: n < 2 ? "b" : "a", user: n % 10 ? "x" : "ann" });
  await server.call("POST", "/v1/jobs/j7/kill");
  await open(page, server);
  const jobs = section(page, "Jobs");
  await jobs.getByRole("button", { name: "Next" }).click();
  await eventually(() => jobIds(page)).toEqual(["j4", "j3", "j2", "j1", "j0"]);
  await jobs.getByLabel("User").selectOption("ann");
  await eventually(() => jobIds(page)).toEqual(["j10", "j0"]);
  await jobs.getByLabel("User").selectOption("Any user");
  await jobs.getByLabel("State").selectOption("Killed");
  await eventually(() => jobIds(page)).toEqual(["j7"]);
  await jobs.getByLabel("Queue", { exact: true }).selectOption("b");
  await jobs.getByText("No job matches.").waitFor();
  await jobs.getByLabel("State").selectOption("Any state");
  await eventually(() => jobIds(page)).toEqual(["j1", "j0"]);

  await page.setViewportSize({ width: 1200, height: 300 });
  const link = page.getByRole("link", { name: "j0" });
  await link.selectText();
  await link.focus();
  const held = () =>
    link.evaluate((node) => {
      const { activeElement, defaultView } = node.ownerDocument;
      return [activeElement === node, String(defaultView.getSelection()), defaultView.scrollY > 0];
    });
  expect(await held()).toEqual([true, "j0", true]);
  await server.submit({ id: "new", queue: "b" });
  await eventually(() => jobIds(page)).toEqual(["new", "j1", "j0"]);
  expect(await held()).toEqual([true, "j0", true]);
  expect(await jobs.getByLabel("Queue", { exact: true }).inputValue()).toBe("root.b");
});

test("a job's panel follows the output of the chosen task, unless it is being read", async ({ page }) => {
  const server = await startServer({ config: { agent: AGENT } });
  const cwd = temporaryFolder();
  chmodSync(cwd, 0o755);
  const wait = (name) => `until [ -e ${name} ]; do sleep 0.05; done`;
  const script = `seq 200; echo rank $FAIRLOT_RANK; echo oops >&2; ${wait("a")}; echo more; ${wait("b")}; echo last`;
  await server.submit({ id: "pair", count: 2, cwd, command: ["sh", "-c", script] });
  await open(page, server, "#job=pair");
  const output = page.getByLabel("Output", { exact: true });
  const scroll = () => output.evaluate((pre) => [pre.scrollTop, pre.scrollHeight - pre.clientHeight - pre.scrollTop]);
  await eventually(() => output.textContent()).toMatch(/200\nrank 0\n$/);
  await page.getByRole("button", { name: "Show the output of task 1" }).click();
  await eventually(() => output.textContent()).toMatch(/rank 1\n$/);
  writeFileSync(join(cwd, "a"), "");
  await eventually(() => output.textContent()).toMatch(/rank 1\nmore\n$/);
  expect((await scroll())[1]).toBeLessThan(2);
  await output.evaluate((pre) => (pre.scrollTop = 100));
  writeFileSync(join(cwd, "b"), "");
  await eventually(() => output.textContent()).toMatch(/more\nlast\n$/);
  expect((await scroll())[0]).toBe(100);
  await rowOf(page, "Tasks", 1).getByText("finished").waitFor();
  await page.getByLabel("Stream").selectOption("stderr");
  await eventually(() => output.textContent()).toBe("oops\n");

  await page.getByRole("button", { name: "Close" }).click();
  await eventually(() => new URL(page.url()).hash).toBe("");
  await page.getByLabel("Search jobs").fill("pair");
  await page.keyboard.press("Enter");
  await eventually(() => output.textContent()).toMatch(/rank 0\n/);
});

test("names and output stay text, fit a phone, and output is only for its owner", async ({ page }) => {
  const markup = `<img src=x onerror="throw 1">&amp;/?#%${"w".repeat(150)}`;
  const server = await startServer({ config: { agent: { ...AGENT, attributes: { note: markup } } } });
  const ann = await server.as("ann");
  await ann.submit({ id: `${markup}\u202e`, command: ["printf", "%s", `\u001b[31m${markup}\u001b[0m\n1%\r100%\n`] });
  await server.submit({ id: "theirs", user: markup, command: ["echo", "secret"] });
  await server.ended("theirs");
  await page.setViewportSize({ width: 375, height: 700 });
  await open(page, ann);
  await eventually(() => jobIds(page)).toEqual(["theirs", `${markup}\\u202e`]);
  await section(page, "Agents").getByText(`note=${markup}`).waitFor();
  expect(await page.locator("html").evaluate((root) => root.scrollWidth)).toBe(375);
  await page.getByRole("link", { name: markup }).click();
  const [dialog, output] = [page.getByRole("dialog"), page.getByLabel("Output", { exact: true })];
  await eventually(() => output.textContent()).toBe(`${markup}\n100%\n`);
  expect(await dialog.evaluate((panel) => panel.scrollWidth)).toBe(375);
  expect(await page.locator("img").count()).toBe(0);
  await page.goBack();
  await page.getByRole("link", { name: "theirs" }).click();
  await eventually(() => output.getAttribute("data-remark")).toMatch(/^Only its owner/);
  expect(await dialog.textContent()).not.toContain("secret");
});

test("says when the server is away, keeps what it had, and recovers", async ({ page }) => {
  expectFailedRequests(page);
  const server = await startServer({ args: ["--no-agent"], listen: `127.0.0.1:${await freePort()}` });
  await server.submit({ id: "kept" });
  await open(page, server);
  await eventually(() => jobIds(page)).toEqual(["kept"]);
  await server.kill();
  await page.getByRole("alert").getByText("The server cannot be reached.").waitFor();
  expect(await jobIds(page)).toEqual(["kept"]);
  const { workDir, url } = server;
  await (await startServer({ workDir, args: ["--no-agent"], listen: new URL(url).host })).submit({ id: "later" });
  await eventually(() => jobIds(page)).toEqual(["later", "kept"]);
  await page.getByText("live", { exact: true }).waitFor();
  await page.goto(`${page.url()}#job=absent`);
  await page.getByRole("dialog").getByText('there is no job "absent"').waitFor();
});

test("asks nothing while it is hidden", async ({ page }) => {
  const server = await startServer({ args: ["--no-agent"] });
  await page.clock.install();
  await open(page, server);
  await page.getByText("There are no jobs yet.").waitFor();
  // A headless page is never hidden by itself.
  const fetchesAfter = (hidden) =>
    page.locator("html").evaluate(({ ownerDocument }, value) => {
      const window = ownerDocument.defaultView;
      const { fetch } = window;
      window.fetches ??= ((window.fetch = (...args) => (window.fetches++, fetch(...args))), 0);
      Object.defineProperty(ownerDocument, "hidden", { value, configurable: true });
      const before = window.fetches;
      ownerDocument.dispatchEvent(new Event("visibilitychange"));
      return before;
    }, hidden);
  await fetchesAfter(true);
  await server.submit({ id: "meanwhile" });
  await page.clock.runFor(60_000);
  expect(await fetchesAfter(false)).toBe(0);
  await eventually(() => jobIds(page)).toEqual(["meanwhile"]);
});

test.skipIf(!hasEtcd)("with 1,000 agents it draws a page of them, and finds any one", async ({ page }) => {
  const etcd = await startEtcd();
  const client = new Etcd3({ hosts: etcd.urls });
  onTestFinished(() => (client.close(), etcd.close()));
  const server = await startServer({ args: ["--etcd", etcd.urls.join()] });
  const announce = (n) => {
    const info = {
      ...{ id: `node-${n}`, resources: "cpus:64;mem:262144;gpus:8", attributes: {}, gpuDevices: [] },
      ...{ partition: n === 999 ? "spare" : undefined, isolation: { mode: "none", enforced: [], missing: [] } },
    };
    return client.put(`/fairlot/agents/${info.id}/presence`).value(JSON.stringify({ info }));
  };
  await Promise.all(Array.from({ length: 1000 }, (_, n) => announce(n)));
  await until(async () => (await server.get("/v1/queues")).maximum.gpus === 7992);
  await open(page, server);
  const agents = section(page, "Agents");
  const names = () => agents.getByRole("heading", { level: 3 }).allTextContents();
  await agents.getByText("1–12 of 1,000").waitFor();
  expect(await page.locator(".gpu").count()).toBe(96);
  await agents.getByRole("button", { name: "Next" }).click();
  expect((await names())[0]).toBe("node-12");
  await agents.getByRole("searchbox").fill("node-876");
  expect(await names()).toEqual(["node-876"]);
  await page.getByLabel("Partition").selectOption("spare");
  await eventually(() => rowOf(page, "Queues", "root").textContent()).toContain("64 at most");
});
