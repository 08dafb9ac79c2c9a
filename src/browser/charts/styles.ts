/** They go after uPlot's own. */
export const CHART_STYLES = `
figcaption, .legend, .tooltip { font-size: 12px; }
.plot { position: relative; }
.plot .uplot { position: absolute; font-family: inherit; }
.u-select { background: #8884; }
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; margin-top: 6px; }
.swatch.dashed { border-top: 2px dashed; border-radius: 0; vertical-align: middle; }
.tooltip {
  position: absolute; top: 0; z-index: 1; display: grid; grid-template-columns: 1fr auto; gap: 1px 14px;
  width: max-content; max-width: min(340px, 60vw); padding: 8px 10px; border: 1px solid var(--line); border-radius: 8px;
  background: var(--card); box-shadow: 0 4px 16px #0003; pointer-events: none;
}
.tooltip header { grid-column: 1 / -1; color: var(--muted); }
.tooltip b { text-align: right; white-space: nowrap; }
`;
