// The job stores in test/fixtures/jobs, set up for `startServer`.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { temporaryFolder } from "./service.js";

const read = (path) => readFileSync(new URL(`../fixtures/jobs/${path}`, import.meta.url));
const config = { queues: { research: { weight: 2 }, prod: {} }, keepFinishedSeconds: 1e10, agentGraceSeconds: 1e6 };
let prefixes = 0;

export function releasedFolder() {
  const workDir = temporaryFolder();
  for (const name of ["jobs.db", "jobs.db-wal"]) {
    writeFileSync(join(workDir, name), gunzipSync(read(`released-folder/${name}.gz`)), { mode: 0o600 });
  }
  return { options: { workDir, config }, ...JSON.parse(read("released-folder/answers.json")) };
}

export function releasedPrefix(etcd) {
  const prefix = `/released-${++prefixes}/`;
  for (const [key, value] of JSON.parse(read("released-etcd/keys.json"))) etcd.control("put", prefix + key, value);
  const options = {
    workDir: temporaryFolder(),
    config: { ...config, etcd: { urls: etcd.urls, prefix, leaseSeconds: 2 } },
  };
  return { options, prefix, ...JSON.parse(read("released-etcd/answers.json")) };
}
