// What the parts of the page share.
import { FairlotError } from "fairlot";
import { YAMLError } from "yaml";

export function part(selector: string): HTMLElement {
  return typedPart(selector, HTMLElement);
}

export function typedPart<Kind extends Element>(selector: string, kind: new () => Kind): Kind {
  const found = document.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${kind.name} at ${selector}`);
}

export function shortPath(path: string): string {
  return path.replace(/^root\./, "");
}

/** Makes a change that may be refused, and shows why in that section. */
export function attempt(section: string, change: () => void): void {
  const notice = part(`${section} .notice`);
  try {
    change();
    notice.textContent = "";
  } catch (error) {
    if (!(error instanceof FairlotError || error instanceof YAMLError)) throw error;
    notice.textContent = `Not applied: ${error.message}`;
  }
}
