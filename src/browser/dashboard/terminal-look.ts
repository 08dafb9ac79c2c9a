// ECMA-48's graphic renditions, with xterm's colours. Only numbers are taken from the output.

export interface Look {
  color?: string | undefined;
  background?: string | undefined;
  isBold?: boolean;
  isFaint?: boolean;
  isItalic?: boolean;
  isUnderlined?: boolean;
  isInverse?: boolean;
}

export const PLAIN: Look = {};

/** The eight colours and their bright forms, chosen to be read on the pane's dark ground. */
const PALETTE = [
  ...["#586170", "#f47067", "#57c46a", "#d9b13b", "#539bf5", "#c58af9", "#39c5cf", "#c9d1d9"],
  ...["#8b95a3", "#ff9b94", "#7ee787", "#f2d465", "#86bdff", "#dcbdfb", "#76e3ea", "#ffffff"],
];

const CHANGES: Record<number, Look | undefined> = {
  1: { isBold: true },
  2: { isFaint: true },
  3: { isItalic: true },
  4: { isUnderlined: true },
  7: { isInverse: true },
  22: { isBold: false, isFaint: false },
  23: { isItalic: false },
  24: { isUnderlined: false },
  27: { isInverse: false },
  39: { color: undefined },
  49: { background: undefined },
};

/** The parameters are such as `1;31`, `38;5;208` or `38:2::255:128:0`. */
export function lookAfter(before: Look, parameters: string): Look {
  let look = before;
  const groups = parameters.split(";").values();
  for (const group of groups) {
    const [code = 0, ...own] = group.split(":").map(Number);
    if (code === 0) look = PLAIN;
    else if (code === 38 || code === 48 || code === 58) {
      // With colons, a colour space may stand before red, green and blue.
      if (own.length > 4) own.splice(1, 1);
      const color = extendedColor(own.length > 0 ? () => own.shift() ?? 0 : () => Number(groups.next().value ?? 0));
      if (code !== 58) look = { ...look, [code === 38 ? "color" : "background"]: color };
    } else look = { ...look, ...(code === 4 && own[0] === 0 ? CHANGES[24] : (CHANGES[code] ?? basicColor(code))) };
  }
  return look;
}

function basicColor(code: number): Look {
  const [tens, index] = [Math.floor(code / 10), code % 10];
  if (index > 7) return {};
  if (tens === 3 || tens === 9) return { color: PALETTE[index + (tens === 9 ? 8 : 0)] };
  return tens === 4 || tens === 10 ? { background: PALETTE[index + (tens === 10 ? 8 : 0)] } : {};
}

function extendedColor(next: () => number): string | undefined {
  const rgb = (levels: number[]): string => `rgb(${levels.join(" ")})`;
  const kind = next();
  if (kind === 2) return rgb([next(), next(), next()]);
  if (kind !== 5) return undefined;
  const index = next();
  if (index < 16 || index > 255) return PALETTE[index];
  if (index >= 232) return rgb(Array<number>(3).fill(8 + 10 * (index - 232)));
  return rgb([36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + 40 * level));
}

export function styleOf(look: Look): Partial<CSSStyleDeclaration> {
  const { background, isInverse } = look;
  // Black is a grey only so that it shows on the ground.
  const color = background && look.color === PALETTE[0] ? "#000" : look.color;
  return {
    color: isInverse ? (background ?? "var(--ground)") : (color ?? ""),
    backgroundColor: isInverse ? (color ?? "var(--ink)") : (background ?? ""),
    fontWeight: look.isBold ? "700" : "",
    opacity: look.isFaint ? "0.65" : "",
    fontStyle: look.isItalic ? "italic" : "",
    textDecoration: look.isUnderlined ? "underline" : "",
  };
}
