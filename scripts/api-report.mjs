// Compares the built package's public types with the reports in api/, or with --write renews those.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const writes = process.argv.includes("--write");
const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "fairlot-api-"));
const silent = { default: { logLevel: "none" } };
/** A user must be able to name every type in a signature, from the entry that has the signature. */
const exportsAll = { "ae-forgotten-export": { logLevel: "error", addToApiReportFile: false } };

for (const [path, conditions] of Object.entries(exports)) {
  const types = conditions.types?.default;
  if (!types) continue;
  const name = path === "." ? "fairlot" : path.slice(2);
  const config = ExtractorConfig.prepare({
    packageJsonFullPath: resolve("package.json"),
    configObject: {
      projectFolder: resolve("."),
      mainEntryPointFilePath: resolve(types),
      compiler: { overrideTsconfig: { compilerOptions: { module: "nodenext", target: "es2023" }, files: [types] } },
      apiReport: { enabled: true, reportFileName: name, reportFolder: resolve("api"), reportTempFolder: scratch },
      newlineKind: "lf",
      messages: { extractorMessageReporting: { ...silent, ...exportsAll }, tsdocMessageReporting: silent },
    },
  });
  const { apiReportChanged, errorCount } = Extractor.invoke(config, {
    localBuild: writes,
    printApiReportDiff: !writes,
    messageCallback: (message) => (message.handled = !/diff/.test(message.messageId) && message.logLevel !== "error"),
  });
  const isStale = apiReportChanged && !writes;
  if (isStale) {
    console.error(`api/${name}.api.md is out of date. If the change breaks no program, run: npm run api -- --write`);
  }
  if (isStale || errorCount > 0) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
