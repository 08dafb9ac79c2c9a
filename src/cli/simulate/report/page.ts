import { createHash } from "node:crypto";
import type { Comparison } from "../comparison.js";
import { type Table, configurationTable, describeTrace, describeUnplaced, queueTable } from "../tables.js";
import { verdictOf } from "../verdict.js";
import { inlineModules, readUplotFile } from "./assets.js";
import { chartDataOf } from "./chart-data.js";
import { figureCards } from "./figures.js";
import { Markup, html, scriptJson } from "./html.js";
import { STYLES } from "./styles.js";

/** The whole report. Its figures and tables are plain HTML, and only the charts need its script. */
export function renderReport(comparison: Comparison): string {
  const { traceFile, fill, seeds } = comparison;
  const data = scriptJson(chartDataOf(comparison));
  // A trace cannot hold the hash of itself, and the same results still give the same file.
  const nonce = createHash("sha256").update(data).digest("hex");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'`;
  const queues = queueTable(comparison);
  const seedNote = seeds > 1 && fill === undefined ? ["The charts show the first seed."] : [];
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${traceFile} · Fairlot simulation</title>
        ${new Markup(`<style>${readUplotFile("dist/uPlot.min.css")}${STYLES}</style>`)}
      </head>
      <body>
        <header>
          <p class="product">Fairlot simulation</p>
          <h1>${traceFile}</h1>
          <p class="note">${[describeTrace(comparison), ...seedNote].join(" ")}</p>
          ${answerOf(comparison)} ${noticesOf(comparison).map((notice) => html`<p class="notice">${notice}</p>`)}
        </header>
        <main>
          ${figureCards(comparison)} ${tableOf("Configurations", configurationTable(comparison))}
          <div id="charts"><p class="card empty">The charts need JavaScript.</p></div>
          ${queues.rows.length > 0 ? [html`<h2>Waiting times</h2>`, tableOf("Waiting times", queues)] : []}
        </main>
        <footer>
          <details>
            <summary>Charts by uPlot, under the MIT License</summary>
            ${readUplotFile("LICENSE")
              .split(/\n\s*\n/)
              .map((paragraph) => html`<p>${paragraph.replace(/\s+/g, " ")}</p>`)}
          </details>
        </footer>
        ${scriptsOf(data, nonce)}
      </body>
    </html>`.source;
}

function answerOf(comparison: Comparison): Markup[] {
  const verdict = verdictOf(comparison);
  if (!verdict) return [];
  const findings = verdict.findings.map(({ title, text }) => html`<li><b>${title}:</b> ${text}</li>`);
  return [
    html`<section class="card verdict" aria-label="Which is better">
      <h2>${verdict.headline}</h2>
      <ul>
        ${findings}
      </ul>
    </section>`,
  ];
}

function noticesOf(comparison: Comparison): string[] {
  const warnings = comparison.configurations.flatMap(({ result }) => result.warnings);
  const messages = new Set([...comparison.overrides, ...warnings.map(({ message }) => message)]);
  return [...describeUnplaced(comparison), ...[...messages].map((message) => `Warning: ${message}`)];
}

function tableOf(name: string, { titles, labels, rows }: Table): Markup {
  const kindOf = (column: number): string => (column < labels ? "label" : "figure");
  const head = titles.map((title, column) => html`<th class="${kindOf(column)}">${title}</th>`);
  const cellOf = (cell: string, column: number): Markup => html`<td class="${kindOf(column)}">${cell}</td>`;
  const rowOf = (cells: Markup[]): Markup => new Markup(`<tr>${cells.map(({ source }) => source).join("")}</tr>`);
  return html`<div class="card table" tabindex="0">
    <table aria-label="${name}">
      <thead>
        ${rowOf(head)}
      </thead>
      <tbody>
        ${rows.map((row) => rowOf(row.map(cellOf)))}
      </tbody>
    </table>
  </div>`;
}

function scriptsOf(data: string, nonce: string): Markup[] {
  return [
    `<script type="application/json" id="data">${data}</script>`,
    `<script type="importmap" nonce="${nonce}">${scriptJson(inlineModules())}</script>`,
    `<script type="module" nonce="${nonce}">import "browser/report/main.js";</script>`,
  ].map((script) => new Markup(`${script}\n`));
}
