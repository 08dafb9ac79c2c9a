import { CHART_STYLES } from "../../../browser/charts/styles.js";
import { THEME } from "../../../browser/common/theme.js";

export const STYLES = `${THEME}
footer { margin-top: 32px; color: var(--muted); font-size: 12px; }
footer p { max-width: 80ch; margin-top: 8px; }

.verdict { margin-top: 14px; border-left: 4px solid var(--accent); }
.verdict h2 { margin: 0; font-size: 17px; }
.verdict ul { margin: 8px 0 0; padding-left: 18px; }

.cards.wide { grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); }
.cards.single { grid-template-columns: minmax(0, 1fr); }
.pair { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); gap: 12px; }
.bar { display: grid; grid-template-columns: 1fr auto; gap: 2px 12px; margin-top: 8px; }
.bar i { grid-column: 1 / -1; min-width: 2px; height: 6px; border-radius: 3px; print-color-adjust: exact; }

.label { min-width: 160px; text-align: left; }

.controls, .pager { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.controls { position: sticky; top: 0; z-index: 2; max-height: 30vh; margin: 14px 0 -18px; padding: 10px 0; overflow: auto; background: var(--page); }
.controls label, .pager output { margin-left: auto; }
.controls select { max-width: 240px; margin-left: 8px; }
.pager { margin-top: 12px; }
button[aria-pressed="false"] { opacity: 0.55; text-decoration: line-through; }

${CHART_STYLES}
@media (max-width: 760px) {
  body { padding: 20px 12px; }
  .pair { grid-template-columns: minmax(0, 1fr); }
}
@media print {
  .table { max-height: none; }
  .controls { position: static; }
}
`;
