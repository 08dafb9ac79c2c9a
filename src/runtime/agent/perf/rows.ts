// The output of `perf stat --field-separator ,`. Its form goes by the number of fields, not by perf's version.

/** For each cgroup, the count of each event. */
export function parsePerfRows(output: string): Map<string, Record<string, number>> {
  const byCgroup = new Map<string, Record<string, number>>();
  for (const line of output.split("\n")) {
    const fields = line.trim().split(",");
    // The oldest form has no unit. Later ones add fields at the end.
    const [value = "", event = "", cgroup = ""] = fields.length === 3 ? fields : fields.toSpliced(1, 1);
    const count = value === "<not counted>" ? 0 : parseFloat(value);
    if (event === "" || cgroup === "" || Number.isNaN(count)) continue;
    byCgroup.set(cgroup, { ...byCgroup.get(cgroup), [event.toLowerCase().replaceAll("-", "_")]: count });
  }
  return byCgroup;
}
