// EASY backfill on a machine of equal processors (Mu'alem and Feitelson, 2001).

/** Jobs are `{ submit, run, estimate, size }`, in the order of submission. Returns when each starts. */
export function easyStarts(processors, jobs) {
  const starts = new Map();
  for (let now = 0; starts.size < jobs.length; now++) {
    const running = () => [...starts].filter(([job, start]) => start + job.run > now);
    const freeAt = (time) =>
      running().reduce((free, [job, start]) => free - (start + job.estimate > time ? job.size : 0), processors);
    const waiting = jobs.filter((job) => job.submit <= now && !starts.has(job));
    while (waiting.length > 0 && waiting[0].size <= freeAt(now)) starts.set(waiting.shift(), now);
    const [head, ...later] = waiting;
    if (!head) continue;
    let headStart = now;
    while (freeAt(headStart) < head.size) headStart++;
    for (const job of later) {
      const isHarmless = now + job.estimate <= headStart || job.size <= freeAt(headStart) - head.size;
      if (isHarmless && job.size <= freeAt(now)) starts.set(job, now);
    }
  }
  return jobs.map((job) => starts.get(job));
}
