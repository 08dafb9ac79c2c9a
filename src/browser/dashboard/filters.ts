// Filters are kept in the address's query, so that a reload and a link have them.
import { offer } from "./parts.js";

/** Gives the control the address's value, and keeps it there. A menu takes any value, unless it has fixed `choices`. */
export function kept<Control extends HTMLInputElement | HTMLSelectElement>(
  name: string,
  control: Control,
  choices?: readonly (readonly [value: string, label: string])[],
): Control {
  const stated = new URLSearchParams(location.search).get(name) ?? "";
  const value = !choices || choices.some(([each]) => each === stated) ? stated : "";
  if (control instanceof HTMLSelectElement) offer(control, choices ?? [[value, value]]);
  control.value = value;
  const keep = (): void => {
    const url = new URL(document.URL);
    if (control.value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, control.value);
    if (url.href !== document.URL) history.replaceState(null, "", url);
  };
  control.addEventListener(control instanceof HTMLSelectElement ? "change" : "input", keep);
  // Back and Forward open and close jobs, and leave the filters as they are.
  addEventListener("popstate", keep);
  return control;
}
