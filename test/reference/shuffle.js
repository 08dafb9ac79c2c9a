/** The 32-bit finalizer of murmur3. */
export function mix(input) {
  let x = input >>> 0;
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

/** The order in which stage 0 or 1 of a cycle visits the agents. */
export function shuffled(agents, { seed, cycle, stage }) {
  const bits = BigInt.asUintN(64, BigInt(seed));
  const base = mix(mix(Number(bits >> 32n)) ^ Number(bits & 0xffffffffn));
  const salt = mix(base + mix(2 * cycle + stage));
  const place = (agent) => mix(mix(agent.serial) ^ salt);
  return agents.toSorted((a, b) => place(a) - place(b));
}
