// The two ways to start an engine.
import type { Channel, Outcome } from "../kernel/channel.js";
import { type EngineKind, createFacade } from "./facade.js";
import type { KernelLink } from "./link.js";
import { type Restorer, type StoredState, blameSnapshot } from "./restorer.js";

/** An engine whose options have been checked. */
export interface Plan<Link extends KernelLink> extends EngineKind<Link> {
  stored: StoredState | undefined;
  link(channel: Channel): Link;
  restorer(link: Link): Restorer<Link>;
  /** The calls before and after a restore. */
  first(link: Link): Outcome<unknown>;
  last?(link: Link): Outcome<unknown>;
}

export function openSync<Link extends KernelLink>(plan: Plan<Link>, channel: Channel): unknown {
  const link = plan.link(channel);
  void plan.first(link);
  try {
    if (plan.stored) plan.restorer(link).run(plan.stored);
  } catch (error) {
    blameSnapshot(error);
  }
  void plan.last?.(link);
  return createFacade(link, plan);
}

export async function openOnWorker<Link extends KernelLink>(
  plan: Plan<Link>,
  openChannel: () => Promise<Channel>,
): Promise<unknown> {
  const link = plan.link(await openChannel());
  const restorer = plan.restorer(link);
  try {
    await plan.first(link);
    await restore(restorer, plan.stored).catch(blameSnapshot);
    await plan.last?.(link);
  } catch (error) {
    await Promise.allSettled([...restorer.outcomes, link.channel.close()]);
    throw error;
  }
  return createFacade(link, plan);
}

async function restore(restorer: Restorer<KernelLink>, stored: StoredState | undefined): Promise<void> {
  if (stored) restorer.run(stored);
  await Promise.all(restorer.outcomes);
}
