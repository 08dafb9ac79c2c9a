// Quantities and limits are maps from a name to whole thousandths. These functions never change their arguments.
// Quantities leave zeros out. Limits keep them, since there an absent name means "no limit".

export const NONE = new Map();

export const amountOf = (quantities, name) => quantities.get(name) ?? 0;

export const withoutZeros = (quantities) => new Map([...quantities].filter(([, amount]) => amount > 0));

export function plus(a, b) {
  if (a.size === 0 || b.size === 0) return a.size === 0 ? b : a;
  const result = new Map(a);
  for (const [name, amount] of b) result.set(name, amountOf(a, name) + amount);
  return result;
}

export const sum = (list) => list.reduce(plus, NONE);

/** What is left of each limit, zeros included. */
export function limitsLess(limits, quantities) {
  if (limits.size === 0 || quantities.size === 0) return limits;
  return new Map([...limits].map(([name, limit]) => [name, Math.max(limit - amountOf(quantities, name), 0)]));
}

export const minus = (a, b) => (a.size === 0 ? a : withoutZeros(limitsLess(a, b)));

export const larger = (a, b) => plus(a, minus(b, a));

export function capped(quantities, limits) {
  if (quantities.size === 0 || limits.size === 0) return quantities;
  return withoutZeros([...quantities].map(([name, amount]) => [name, Math.min(amount, limits.get(name) ?? amount)]));
}

export function tighter(a, b) {
  const result = new Map(a);
  for (const [name, limit] of b) result.set(name, Math.min(limit, a.get(name) ?? limit));
  return result;
}

export const covers = (a, b) => [...b].every(([name, amount]) => amountOf(a, name) >= amount);

export const exceeds = (quantities, limits) => [...limits].some(([name, limit]) => amountOf(quantities, name) > limit);

export const toObject = (quantities) =>
  Object.fromEntries([...quantities].map(([name, amount]) => [name, amount / 1000]));
