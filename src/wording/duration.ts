// Lengths of time as people write them.
const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)`;
const SECONDS: Readonly<Record<string, number>> = { d: 86_400, h: 3600, m: 60, s: 1 };
const LONGEST_TEXT = 64;

/** For messages. */
export const DURATION_FORMS = "seconds, or a time such as 90m, 1h30m, 2d, 1:00:00 or 2-00:00:00";

/**
 * In seconds, or undefined for any other text. It reads units, as in `1.5h` and `1h30m`, and Slurm's `M:S`, `H:M:S`,
 * `D-H`, `D-H:M` and `D-H:M:S`. A bare number is seconds, where Slurm has minutes.
 */
export function parseDuration(text: string): number | undefined {
  if (text.length > LONGEST_TEXT) return undefined;
  return /[:-]/.test(text) ? parseClock(text) : parseUnits(/^[\d.]+$/.test(text) ? `${text}s` : text);
}

function parseClock(text: string): number | undefined {
  const [, days, clock] = /^(?:(\d+)-)?(\d+(?::\d+){0,2})$/.exec(text) ?? [];
  if (clock === undefined) return undefined;
  const parts = clock.split(":").map(Number);
  const [hours = 0, minutes = 0, seconds = 0] = days === undefined && parts.length === 2 ? [0, ...parts] : parts;
  return ((Number(days ?? 0) * 24 + hours) * 60 + minutes) * 60 + seconds;
}

function parseUnits(text: string): number | undefined {
  const parts = [...text.matchAll(new RegExp(`(${DECIMAL})([dhms])`, "g"))];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== text) return undefined;
  return parts.reduce((sum, [, amount, unit = "s"]) => sum + Number(amount) * (SECONDS[unit] ?? 1), 0);
}
