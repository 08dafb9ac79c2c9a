// Four roles each want all of 100 cpus. Quota is settled first, and weights divide the rest.
import { createAllocatorSync } from "fairlot";

const allocator = createAllocatorSync();
for (let index = 0; index < 100; index++) allocator.addAgent({ id: `node-${index}`, resources: "cpus:1" });

allocator.setQuota("prod", { guarantees: "cpus:50" });
allocator.setQuota("interns", { limits: "cpus:5" });
allocator.setWeight("research", 2);
for (const role of ["prod", "research", "batch", "interns"]) allocator.addFramework({ id: role, roles: [role] });

for (const offer of allocator.allocate()) {
  allocator.accept(offer.id, [{ type: "launch", taskId: `task-${offer.id}`, resources: offer.resources }]);
}

for (const node of allocator.roleTree().children) {
  console.log(`${node.role} holds ${node.offered_or_allocated_unreserved_nonrevocable_quantities.cpus} cpus`);
}

// Even a new machine is of no use to a role at its limit.
allocator.addAgent({ id: "spare", resources: "cpus:1" });
for (const reason of allocator.explain("interns", "spare")) console.log(`${reason.code}: ${reason.message}`);
allocator.close();
