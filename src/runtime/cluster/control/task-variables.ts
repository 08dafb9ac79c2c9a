// What tells a task its ports, and a gang's tasks how to find each other.
import type { JobRequest } from "../job-request.js";
import type { PortedContainer } from "./port-picker.js";

/** `masterAddress` is that of rank 0's agent. */
export function networkVariablesOf(
  request: JobRequest,
  rank: number,
  container: PortedContainer,
  masterAddress: string,
): Record<string, string> {
  const { ports = [], masterPort, gpuIndices } = container;
  const own = ports.length === 0 ? undefined : { FAIRLOT_PORT: String(ports[0]), FAIRLOT_PORTS: ports.join() };
  if (!request.gang) return own ?? {};
  const { env = {} } = request.program;
  const { MASTER_ADDR: address = masterAddress, MASTER_PORT: port = masterPort?.toString() } = env;
  // torchrun takes the default of each of its flags from PET_ and the flag's name.
  const variables = Object.entries({
    ...{
      MASTER_ADDR: address,
      MASTER_PORT: port,
      WORLD_SIZE: request.count,
      RANK: rank,
      NODE_RANK: rank,
      LOCAL_RANK: 0,
    },
    ...{ PET_MASTER_ADDR: address, PET_MASTER_PORT: port, PET_NNODES: request.count, PET_NODE_RANK: rank },
    PET_NPROC_PER_NODE: Math.max(1, gpuIndices.length),
  });
  const unstated = variables.filter(([name, value]) => value !== undefined && !Object.hasOwn(env, name));
  return { ...own, ...Object.fromEntries(unstated.map(([name, value]) => [name, String(value)])) };
}
