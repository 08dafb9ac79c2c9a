export const STYLES = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1a202c; --muted: #5d6675; --line: #dfe3e9; --grid: #eceef2;
  --accent: #2563eb; --notice: #fdf3dc;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0f1319; --card: #181d26; --text: #e6e9ef; --muted: #9aa4b4; --line: #2b3340; --grid: #242b36;
    --accent: #7cabff; --notice: #352b14;
  }
}
* { box-sizing: border-box; }
[hidden], .controls:empty { display: none !important; }
body {
  max-width: 1240px; margin: 0 auto; padding: 32px 24px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1, h2, h3, p, figure { margin: 0; }
h1 { font-size: 28px; line-height: 1.3; }
h2 { margin-top: 28px; font-size: 19px; }
h3 { margin-bottom: 6px; font-size: 14px; }
h3 small { float: right; margin-left: 8px; color: var(--muted); font-size: 12px; font-weight: 400; }
footer { margin-top: 32px; color: var(--muted); font-size: 12px; }
footer p { max-width: 80ch; margin-top: 8px; }
summary, button, select { cursor: pointer; }
.product { color: var(--accent); font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.note, figcaption, .empty, output, .controls label { color: var(--muted); }
.notice { margin-top: 8px; padding: 6px 12px; border-radius: 6px; background: var(--notice); }

.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 14px; margin-top: 14px; }
.cards.wide { grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); }
.cards.single { grid-template-columns: minmax(0, 1fr); }
.card { min-width: 0; padding: 14px 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); break-inside: avoid; }
.pair { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); gap: 12px; }
.number { font-size: 30px; font-weight: 600; }
.bar { display: grid; grid-template-columns: 1fr auto; gap: 2px 12px; margin-top: 8px; }
.bar i { grid-column: 1 / -1; min-width: 2px; height: 6px; border-radius: 3px; print-color-adjust: exact; }
.empty { display: grid; height: 100%; place-items: center; }
.card.empty { margin-top: 14px; padding: 40px; }

.table { max-height: 520px; margin-top: 14px; padding: 0; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px; }
th { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 12px; font-weight: 600; }
th::first-letter { text-transform: uppercase; }
td { border-top: 1px solid var(--grid); }
.label { min-width: 160px; text-align: left; }
.figure { text-align: right; white-space: nowrap; }

.controls, .pager { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.controls { position: sticky; top: 0; z-index: 2; max-height: 30vh; margin: 14px 0 -18px; padding: 10px 0; overflow: auto; background: var(--page); }
.controls label, .pager output { margin-left: auto; }
.controls select { max-width: 240px; margin-left: 8px; }
.pager { margin-top: 12px; }
button, select, input { padding: 4px 12px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: var(--text); font: inherit; }
button:disabled { cursor: default; opacity: 0.45; }
button[aria-pressed="false"] { opacity: 0.55; text-decoration: line-through; }

figcaption, .legend, .tooltip { font-size: 12px; }
.plot { position: relative; }
.plot .uplot { position: absolute; font-family: inherit; }
.u-select { background: #8884; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin-top: 6px; }
.swatch { display: inline-block; width: 10px; margin-right: 6px; border-top: 10px solid; border-radius: 3px; }
.swatch.dashed { border-top: 2px dashed; border-radius: 0; vertical-align: middle; }
.tooltip {
  position: absolute; top: 0; z-index: 1; display: grid; grid-template-columns: 1fr auto; gap: 1px 14px;
  width: max-content; max-width: min(340px, 60vw); padding: 8px 10px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); box-shadow: 0 4px 16px #0003; pointer-events: none;
}
.tooltip header { grid-column: 1 / -1; color: var(--muted); }
.tooltip b { text-align: right; white-space: nowrap; }

@media (max-width: 760px) {
  body { padding: 20px 12px; }
  .pair { grid-template-columns: minmax(0, 1fr); }
}
@media print {
  .table { max-height: none; }
  .controls { position: static; }
}
`;
