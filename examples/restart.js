// Tasks outlive the process that placed them. After a restart, `adopt` tells the new allocator what already runs.
import { createAllocator } from "fairlot";

async function startAllocator() {
  const allocator = await createAllocator();
  await allocator.addAgent({ id: "node-1", resources: "cpus:8;mem:32GiB" });
  await allocator.addFramework({ id: "web", roles: ["prod"] });
  return allocator;
}

const before = await startAllocator();
const [offer] = await before.allocate();
await before.accept(offer.id, [
  { type: "launch", taskId: "web-1", resources: "cpus:2;mem:4GiB" },
  { type: "launch", taskId: "web-2", resources: "cpus:4;mem:8GiB" },
]);
// A real system keeps this in its database, or asks its machines what they run.
const saved = JSON.stringify(await before.tasks());
await before.close();

const after = await startAllocator();
for (const task of JSON.parse(saved)) await after.adopt(task);
const [rest] = await after.allocate();
console.log(`after the restart, only ${rest.resources} is offered`);

// An adopted task is released like any other.
await after.release("web-2");
const [freed] = await after.allocate();
console.log(`when web-2 ends, ${freed.resources} is offered again`);
await after.close();
