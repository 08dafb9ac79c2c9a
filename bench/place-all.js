// One call of `schedule` places a million containers at most. The benchmarks' clock stands at 0, so a `nextAt` of 0 says
// that there is more.
const hasMore = ({ placed, nextAt }) => placed.length > 0 && nextAt === 0;

export function placeAllSync(scheduler) {
  const decisions = scheduler.schedule();
  return hasMore(decisions) ? decisions.placed.concat(placeAllSync(scheduler)) : decisions.placed;
}

export async function placeAll(scheduler) {
  const decisions = await scheduler.schedule();
  return hasMore(decisions) ? decisions.placed.concat(await placeAll(scheduler)) : decisions.placed;
}
