import { createAllocator } from "fairlot";

const allocator = await createAllocator();
await allocator.addAgent({ id: "node-1", resources: "cpus:8;mem:32GiB" });
await allocator.addFramework({ id: "web", roles: ["prod"] });
const [offer] = await allocator.allocate();
await allocator.accept(offer.id, [{ type: "launch", taskId: "web-1", resources: "cpus:2;mem:4GiB" }]);
const [agent] = await allocator.agents();
console.log(`${agent.id} runs ${agent.used} and has ${agent.free} free`);
await allocator.close();
