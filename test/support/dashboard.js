import { expect } from "vitest";

export const AGENT = {
  id: "node",
  resources: "cpus:8;mem:8GiB;gpus:4",
  nvidiaSmi: "/absent/nvidia-smi",
  graceSeconds: 1,
};
export const SLEEP = ["sleep", "600"];

/** Logs in as a browser does, with the token as a password. */
export async function open(page, { url, token }, hash = "") {
  page.setDefaultTimeout(60_000);
  await page.goto(`${url.replace("//", `//anyone:${token}@`)}/${hash}`);
}

export const eventually = (read) => expect.poll(read, { timeout: 60_000 });
export const section = (page, name) =>
  page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
export const rowOf = (page, table, key) => page.getByRole("table", { name: table }).locator(`tr[data-key="${key}"]`);
export const jobIds = (page) => page.getByRole("table", { name: "Jobs" }).getByRole("link").allTextContents();
/** The browser itself logs each request that fails. */
export const expectFailedRequests = (page) => page.removeAllListeners("console");
