import { showCharts } from "./charts.js";
import { fillForms, readLoad, readMachines, readSettings } from "./forms.js";
import { History } from "./history.js";
import { attempt, part, typedPart } from "./page.js";
import { SCENARIOS } from "./scenarios.js";
import { Simulation } from "./simulation.js";
import { showLoads, showTotals, showWaiting } from "./tables.js";
import type { Scenario } from "./types.js";

const TICK_MS = 200;
/** Under a load that is too heavy for the chosen speed, time slows down and the page still answers. */
const MOST_WORK_MS = 100;
const TYPING_PAUSE_MS = 400;

const scenarioChoice = typedPart("#scenario", HTMLSelectElement);
const speedChoice = typedPart("#speed", HTMLSelectElement);
const resourceChoice = typedPart("#resource", HTMLSelectElement);

let history = start(SCENARIOS[0]);
let typing: number | undefined;

function start(scenario: Scenario): History {
  const simulation = new Simulation();
  fillForms(scenario);
  part("#hint").textContent = scenario.hint;
  attempt("#machines", () => simulation.setMachines(readMachines()));
  attempt("#settings", () => simulation.configure(readSettings()));
  attempt("#load", () => scenario.loads.forEach((load) => simulation.addLoad(load)));
  return new History(simulation);
}

function restart(): void {
  history.simulation.scheduler.close();
  history = start(SCENARIOS[scenarioChoice.selectedIndex] ?? SCENARIOS[0]);
  show();
}

function change(section: string, apply: (simulation: Simulation) => void): void {
  attempt(section, () => apply(history.simulation));
  show();
}

function show(): void {
  const { simulation, samples } = history;
  const waiting = simulation.waiting();
  offerResources(Object.keys(simulation.total.quantities()));
  showTotals(simulation, waiting.length);
  showLoads(simulation, (load) => change("#load", (each) => each.removeLoad(load)));
  showWaiting(waiting);
  showCharts(samples, resourceChoice.value);
}

function offerResources(names: readonly string[]): void {
  if (JSON.stringify(names) === JSON.stringify([...resourceChoice.options].map(({ value }) => value))) return;
  const chosen = resourceChoice.value || "gpus";
  resourceChoice.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
}

function tick(): void {
  const minutes = (Number(speedChoice.value) * TICK_MS) / 1000;
  const until = performance.now() + MOST_WORK_MS;
  for (let step = 0; step < minutes && performance.now() < until; step++) history.step();
  if (minutes > 0) show();
}

function onSubmit(section: string, apply: (simulation: Simulation) => void): void {
  part(`${section} form`).addEventListener("submit", (event) => {
    event.preventDefault();
    change(section, apply);
  });
}

scenarioChoice.append(...SCENARIOS.map(({ title }) => new Option(title)));
scenarioChoice.addEventListener("change", restart);
resourceChoice.addEventListener("change", show);
part("#restart").addEventListener("click", restart);
part("#settings textarea").addEventListener("input", () => {
  window.clearTimeout(typing);
  typing = window.setTimeout(change, TYPING_PAUSE_MS, "#settings", (each: Simulation) =>
    each.configure(readSettings()),
  );
});
onSubmit("#machines", (simulation) => simulation.setMachines(readMachines()));
onSubmit("#load", (simulation) => simulation.addLoad(readLoad()));
show();
window.setInterval(tick, TICK_MS);
