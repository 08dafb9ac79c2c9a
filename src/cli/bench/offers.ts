import { type Offer, createAllocator } from "../../index.js";
import type { Random } from "../../simulate/random.js";
import { addAgents, drawTeams, inBatches } from "./synthetic.js";
import type { Size, Workload } from "./workload.js";

const ROLES_PER_QUOTA = 10;

/** A framework for each role, which keeps all that it is offered. Some roles are guaranteed half an even share. */
export async function loadOffers({ agents, roles }: Size, random: Random): Promise<Workload<Offer>> {
  const allocator = await createAllocator({ seed: random.below(2 ** 31), clock: () => 0 });
  const cpus = await addAgents(allocator, agents, random);
  const guarantees = { cpus: Math.floor(cpus / roles / 2) };
  await inBatches(drawTeams(roles, random).entries(), ([index, { group, name, weight }]) => {
    const role = `${group}/${name}`;
    return Promise.all([
      allocator.setWeight(role, weight),
      (index + 1) % ROLES_PER_QUOTA === 0 && allocator.setQuota(role, { guarantees }),
      allocator.addFramework({ id: name, roles: [role], capabilities: ["GPU_RESOURCES"] }),
    ]);
  });
  const giveBack = ({ id }: Offer): Promise<void> => allocator.decline(id, { refuseSeconds: 0 });
  return {
    cycle: () => allocator.allocate(),
    ownerOf: ({ frameworkId }) => frameworkId,
    giveBack,
    async reset(held) {
      await inBatches(held, giveBack);
      // A decline may resolve before it has run, and its time must not fall to the next cycle.
      await allocator.offers();
    },
    close: () => allocator.close(),
  };
}
