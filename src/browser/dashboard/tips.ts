// Tooltips that a finger and a keyboard can open too, and that stay within the screen.
import { element } from "../common/elements.js";

const MARGIN = 8;

/** For an element's `data-tip`, and for text that has been cut short. */
export function showTips(): void {
  const tip = Object.assign(element("div", "tip"), { role: "tooltip", popover: "manual" });
  document.body.append(tip);
  const hide = (): void => void tip.togglePopover(false);
  const show = ({ target }: Event): void => {
    hide();
    const owner = target instanceof Element ? target.closest<HTMLElement>("[data-tip], .word, .remark") : null;
    const text = owner && (owner.dataset.tip ?? (isCutShort(owner) && owner.textContent));
    if (!text) return;
    tip.textContent = text;
    tip.togglePopover(true);
    place(tip, owner.getBoundingClientRect());
  };
  for (const type of ["pointerover", "focusin"]) addEventListener(type, show);
  for (const type of ["scroll", "hashchange", "keydown"]) addEventListener(type, hide, true);
  // A finger leaves as soon as it is lifted.
  addEventListener("pointerout", ({ pointerType }) => pointerType === "mouse" && hide());
}

function isCutShort(owner: HTMLElement): boolean {
  return owner.scrollWidth > owner.clientWidth || owner.scrollHeight > owner.clientHeight + 1;
}

/** Above its owner, where no finger covers it, if there is room. */
function place(tip: HTMLElement, owner: DOMRect): void {
  const { width, height } = tip.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  const within = (wanted: number, most: number): string => `${Math.max(MARGIN, Math.min(wanted, most - MARGIN))}px`;
  const above = owner.top - height - MARGIN;
  tip.style.left = within(owner.left + (owner.width - width) / 2, clientWidth - width);
  tip.style.top = within(above >= MARGIN ? above : owner.bottom + MARGIN, clientHeight - height);
}
