/** The look that the report and the dashboard share. */
export const THEME = `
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
summary, button, select { cursor: pointer; }
.product { color: var(--accent); font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.note, figcaption, .empty, output, .controls label { color: var(--muted); }
.notice { margin-top: 8px; padding: 6px 12px; border-radius: 6px; background: var(--notice); }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); gap: 14px; margin-top: 14px; }
.card { min-width: 0; padding: 14px 16px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); break-inside: avoid; }
.number { font-size: 30px; font-weight: 600; }
.empty { display: grid; height: 100%; place-items: center; }
.card.empty { margin-top: 14px; padding: 40px; }
.table { max-height: 520px; margin-top: 14px; padding: 0; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px; }
th { position: sticky; top: 0; background: var(--card); color: var(--muted); font-size: 12px; font-weight: 600; }
th::first-letter { text-transform: uppercase; }
td { border-top: 1px solid var(--grid); }
.figure { text-align: right; white-space: nowrap; }
button, select, input { padding: 4px 12px; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: var(--text); font: inherit; }
button:disabled { cursor: default; opacity: 0.45; }
.swatch { display: inline-block; width: 10px; margin-right: 6px; border-top: 10px solid; border-radius: 3px; }
`;
