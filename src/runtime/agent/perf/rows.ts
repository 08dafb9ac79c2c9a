// The output of `perf stat --field-separator ,`. Its form goes by the number of fields, not by perf's version.

/** For each cgroup, the count of each event. `events` are those that perf was given. */
export function parsePerfRows(output: string, events: readonly string[] = []): Map<string, Record<string, number>> {
  const byCgroup = new Map<string, Map<string, number>>();
  for (const line of output.split("\n")) {
    const fields = line.trim().split(",");
    // The oldest form has no unit. Later ones add fields at the end.
    const [value = "", event = "", cgroup = ""] = fields.length === 3 ? fields : fields.toSpliced(1, 1);
    const count = value === "<not counted>" ? 0 : parseFloat(value);
    if (event === "" || cgroup === "" || Number.isNaN(count)) continue;
    byCgroup.set(cgroup, (byCgroup.get(cgroup) ?? new Map<string, number>()).set(keyOf(event), count));
  }
  const wanted = new Set(events.map(keyOf));
  return new Map([...byCgroup].map(([cgroup, rows]) => [cgroup, sumOverCores(rows, wanted)]));
}

function keyOf(event: string): string {
  return event.toLowerCase().replaceAll("-", "_");
}

/** On a hybrid CPU, `cycles:u` has a row for each kind of core: `cpu_core/cycles:u/` or `cpu_core/cycles/u`. */
function sumOverCores(rows: Map<string, number>, wanted: Set<string>): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const [name, count] of rows) {
    const [, event = name, modifiers] = /^\w+\/([^/]+)\/:?(\w+)?$/.exec(name) ?? [];
    const plain = modifiers === undefined ? event : `${event}:${modifiers}`;
    if (wanted.has(plain)) counts[plain] = (counts[plain] ?? 0) + count;
    if (!wanted.has(plain) || wanted.has(name)) counts[name] = count;
  }
  return counts;
}
