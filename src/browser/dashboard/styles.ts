import { THEME } from "../common/theme.js";

export const STYLES = `${THEME}
:root { --used: #3b82f6; --borrowed: #f08c1a; --good: #15803d; --warn: #a15c07; --bad: #c62828; }
@media (prefers-color-scheme: dark) {
  :root { --good: #5fd38d; --warn: #f0b454; --bad: #ff8a8a; }
}
a { color: var(--accent); font-weight: 600; text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre { font: 12.5px/1.5 ui-monospace, monospace; }
b { font-weight: 600; }

.alerts { position: sticky; top: 8px; z-index: 2; }
.alerts .notice { margin: 0 0 12px; border: 1px solid var(--warn); }
.title { display: flex; align-items: center; gap: 12px; min-width: 0; }
.toolbar, .pager, .legend { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.toolbar { margin-top: 28px; }
.toolbar > :first-child { margin: 0 auto 0 0; }
.toolbar > .note { margin-right: 6px; }
.toolbar input, .toolbar select { height: 31px; max-width: 200px; }
.toolbar input { width: 200px; }
.pager { justify-content: flex-end; margin-top: 10px; }
.card.empty { height: auto; text-align: center; }

.badge {
  --tone: var(--muted); flex: none; padding: 1px 9px; border-radius: 99px; color: var(--tone); font-size: 12px; font-weight: 600;
  background: color-mix(in srgb, var(--tone) 13%, transparent); white-space: nowrap;
}
.badge.running, .badge.starting { --tone: var(--accent); }
.badge.finished, .badge.ready, .badge.live { --tone: var(--good); }
.badge.pending, .badge.held, .badge.draining, .badge.stale { --tone: var(--warn); }
.badge.failed, .badge.error, .badge.lost, .badge.away { --tone: var(--bad); }

.reading { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 10px; font-size: 12px; }
.waiting { color: var(--warn); }
.meter { position: relative; height: 8px; margin-top: 3px; border-radius: 2px; background: var(--grid); }
.meter i { position: absolute; top: 0; bottom: 0; border-radius: 2px; }
i.used { background: var(--used); }
i.borrowed { background: var(--borrowed); }
i.barred { background: repeating-linear-gradient(135deg, var(--muted) 0 1px, var(--card) 1px 4px); opacity: 0.55; }
i.guarantee { background: var(--text); }
.meter .guarantee { min-width: 2px; margin: -3px -1px; }
.legend { gap: 2px 14px; font-size: 12px; }
.legend i { display: inline-block; width: 14px; height: 8px; margin-right: 6px; border-radius: 2px; }
.legend .guarantee { width: 2px; height: 12px; vertical-align: -2px; }

.cards.figures { grid-template-columns: repeat(auto-fit, minmax(min(160px, 45%), 1fr)); }
.figures h3 { margin: 0; }
.figures .meter { margin-top: 7px; }
.number { font-size: 26px; }
.number .note { display: inline-block; font-size: 14px; font-weight: 400; white-space: pre; }

.cards.agents { grid-template-columns: repeat(auto-fill, minmax(min(260px, 100%), 1fr)); }
.agents .card { display: flex; flex-direction: column; gap: 6px; }
.agents .title { justify-content: space-between; }
.agents h3 { margin: 0; }
.agents p { margin-top: -4px; font-size: 12px; }
.gpus { display: grid; grid-template-columns: repeat(8, minmax(0, 1fr)); gap: 4px; margin-top: 6px; }
.gpus::before { content: "GPUs"; grid-column: 1 / -1; margin: -5px 0 -2px; color: var(--muted); font-size: 12px; }
.gpu {
  border: 1px solid var(--line); border-radius: 4px; color: var(--muted); font-size: 11px; line-height: 24px; text-align: center;
  background: linear-gradient(to top, color-mix(in srgb, var(--used) 50%, transparent) var(--taken), transparent 0);
}
a.gpu { border-color: var(--used); color: var(--text); }

.table { max-height: none; }
th { position: static; text-align: left; white-space: nowrap; }
.time { white-space: nowrap; }
td.word { max-width: 240px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.queues .name { padding-left: calc(16px + 14px * var(--depth)); font-weight: 600; }
:is(.queues, .users) { table-layout: fixed; }
:is(.queues, .users) th:first-child { width: 17%; }
:is(.queues, .users) .use { padding-block: 6px; font-size: 12px; }
.queues .meter { margin: 2px 0 3px; }
.users .meter { margin-bottom: 5px; }
.users button { padding: 0; border: 0; color: var(--accent); font-weight: 600; text-align: left; }
.jobs td { vertical-align: baseline; }
.jobs :is(th, td) { padding-inline: 11px; }
.jobs .name { width: 30%; min-width: 200px; }
.id { font-size: 12px; }
.start { font-size: 12px; white-space: normal; }
.remark { display: -webkit-box; overflow: hidden; font-size: 12px; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }

dialog {
  width: min(760px, 100vw); max-width: none; height: 100dvh; max-height: none; margin: 0 0 0 auto; padding: 0; border: 0;
  background: var(--page); color: inherit; box-shadow: 0 0 32px #0005; overscroll-behavior: contain;
}
dialog::backdrop { background: #0007; }
.panel, .details { display: flex; flex: 1; flex-direction: column; }
.panel { height: 100%; padding: 20px 24px; }
/* It scrolls by itself, so that the output's last line is always on the screen. */
.about { flex: 0 1 auto; min-height: 80px; padding-bottom: 14px; overflow: auto; mask: linear-gradient(to top, transparent, #000 18px); }
.details { min-height: 0; }
.panel > header { flex-wrap: nowrap; margin-top: 0; }
.notice ul { margin: 2px 0; padding-left: 18px; }
.panel h2 { max-height: 4.5em; margin: 0; overflow: auto; }
.details .toolbar { flex-wrap: nowrap; margin: 6px 0 8px; }
.details .toolbar a { flex: none; }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); align-items: baseline; gap: 3px 20px; margin: 14px 0 0; }
dd { max-height: 9em; margin: 0; overflow: auto; }
:is(.tasks, .attempts) :is(th, td) { padding-inline: 12px; }
:is(.tasks, .attempts) button { min-width: 34px; padding: 1px 8px; }
:is(.tasks, .attempts) button[aria-pressed="true"] { border-color: var(--accent); background: var(--accent); color: var(--card); }
.result { min-width: 180px; }
.stop { border-color: var(--bad); color: var(--bad); }
.panel > header button { flex: none; }
.panel .alerts .notice { margin: 8px 0 0; }
.screen { position: relative; display: flex; flex: 1 0 36dvh; }
.follow { position: absolute; right: 24px; bottom: 12px; }
/* Programs choose their colours for a dark terminal. */
.output {
  --ground: #12161d; --ink: #dde2ea; flex: 1; margin: 0; padding: 12px 14px; overflow: auto; border: 1px solid var(--line); border-radius: 10px;
  background: var(--ground); color: var(--ink); color-scheme: dark; white-space: pre-wrap; contain: size; overflow-anchor: none;
}
.output::before, .output::after { display: block; font: 14px/1.5 system-ui, sans-serif; }
.output::before { content: attr(data-remark); color: #9aa4b4; }
.output::after { content: attr(data-problem); color: #f0b454; }
.tip {
  position: fixed; inset: 0 auto auto 0; width: max-content; max-width: min(420px, 100% - 16px); margin: 0; padding: 6px 10px; border: 0;
  border-radius: 6px; background: var(--text); color: var(--card); font-size: 12px; pointer-events: none;
}

@media (max-width: 760px) {
  body, .panel { padding: 20px 12px; }
  h1 { font-size: 22px; }
  .panel h2 { font-size: 16px; }
  .panel .title { flex-wrap: wrap; gap: 2px 10px; }
  .figures .number { font-size: 19px; line-height: 1.3; }
  .figures .note, .figures .number .note { font-size: 12px; }
  main .toolbar :is(input, select) { flex: 1 1 40%; width: 0; max-width: none; }
  main .toolbar > :first-child, main .toolbar > .legend { flex: 1 0 100%; }
  :is(.queues, .users, .jobs, .tasks, .attempts) thead { display: none; }
  :is(.queues, .users, .jobs, .tasks, .attempts), :is(.queues, .users, .jobs, .tasks, .attempts) tbody { display: block; }
  :is(.queues, .users, .jobs, .tasks, .attempts) tr { display: flex; flex-wrap: wrap; gap: 2px 12px; padding: 10px 14px; }
  :is(.queues, .users, .jobs, .tasks, .attempts) tr + tr { border-top: 1px solid var(--line); }
  :is(.queues, .users, .jobs, .tasks, .attempts) tr td { width: auto; padding: 0; border: 0; }
  :is(.queues, .users) tr td { flex: 1 0 100%; }
  .queues tr .name { padding-left: calc(10px * var(--depth)); }
  :is(.queues, .users) tr .use { position: relative; padding: 0 0 6px 62px; }
  :is(.queues, .users) .use::before { content: attr(data-label); position: absolute; left: 0; color: var(--muted); font-size: 12px; }
  .jobs tr .name { flex: 1 0 calc(100% - 92px); min-width: 0; }
  .jobs tr .state { width: 78px; text-align: right; }
  .jobs td:empty { display: none; }
  .jobs :is(.word, .time) { font-size: 12px; }
  :is(.tasks, .attempts) tr { align-items: baseline; }
  :is(.tasks, .attempts) [data-label]::before { content: attr(data-label) " "; color: var(--muted); }
  :is(.tasks, .attempts) tr .result { flex: 1 1 auto; min-width: 0; }
  /* A finger cannot hover, so nothing is cut short. */
  td.word { max-width: 100%; white-space: normal; }
  .remark { display: block; }
}
`;
