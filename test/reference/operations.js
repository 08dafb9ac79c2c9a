import { heldIn, repeatsPersistenceId } from "./agents.js";
import { Bundle } from "./bundle.js";
import {
  copyKey,
  isDynamicallyReserved,
  isReserved,
  isVolume,
  reservedTo,
  withoutTopReservation,
  withoutVolume,
} from "./entries.js";
import { checkId, checkKeys, fail } from "./errors.js";

function parseNotEmpty(input) {
  const resources = Bundle.parse(input);
  return resources.isEmpty ? fail("INVALID_RESOURCES", "no resources") : resources;
}

export function parseTaskResources(input) {
  const resources = parseNotEmpty(input);
  return Number.isInteger(resources.get("gpus")) ? resources : fail("INVALID_RESOURCES", "gpus must be a whole number");
}

function parseShaped(input, hasShape) {
  const resources = parseNotEmpty(input);
  const volumes = resources.entries.filter(isVolume).map(copyKey);
  if (new Set(volumes).size < volumes.length) fail("INVALID_RESOURCES", "a volume is named twice");
  return resources.entries.every(hasShape) ? resources : fail("INVALID_RESOURCES", "wrong shape for the operation");
}

const isBareReservation = (entry) => isDynamicallyReserved(entry) && !isVolume(entry) && !entry.revocable;

function checkOffered(pool, resources) {
  if (!pool.resources.contains(resources)) fail("INSUFFICIENT_RESOURCES", "not in what is left of the offer");
}

function convert(state, pool, from, to) {
  checkOffered(pool, from);
  const agent = state.agents.get(pool.agentId);
  pool.resources = pool.resources.subtract(from).add(to);
  agent.total = agent.total.subtract(from).add(to);
}

const operations = {
  launch(state, pool, { taskId, resources: input }) {
    checkId(taskId);
    const resources = parseTaskResources(input);
    if (state.tasks.has(taskId)) fail("DUPLICATE_ID", `task ${taskId} is live`);
    checkOffered(pool, resources);
    pool.resources = pool.resources.subtract(resources);
    state.tasks.set(taskId, { taskId, ...pool, resources });
  },

  reserve(state, pool, { resources: input }) {
    const reserved = parseShaped(input, isBareReservation);
    if (reserved.entries.some((entry) => reservedTo(entry) !== pool.role)) fail("INVALID_ROLE", "not the offer's role");
    convert(state, pool, reserved.map(withoutTopReservation), reserved);
  },

  unreserve(state, pool, { resources: input }) {
    const reserved = parseShaped(input, isBareReservation);
    convert(state, pool, reserved, reserved.map(withoutTopReservation));
  },

  createVolume(state, pool, { resources: input }) {
    const volumes = parseShaped(input, (entry) => isVolume(entry) && isReserved(entry) && !entry.revocable);
    const { total } = state.agents.get(pool.agentId);
    if (repeatsPersistenceId(total.add(volumes).entries)) fail("DUPLICATE_ID", "the persistence id is taken");
    convert(state, pool, volumes.map(withoutVolume), volumes);
  },

  destroyVolume(state, pool, { resources: input }) {
    const volumes = parseShaped(input, isVolume);
    checkOffered(pool, volumes);
    const held = heldIn([pool, ...state.holdings().filter((holding) => holding.agentId === pool.agentId)]);
    const otherCopies = held.subtract(volumes);
    if (volumes.entries.some((entry) => entry.shared && otherCopies.contains(Bundle.of([entry])))) {
      fail("VOLUME_IN_USE", "another copy is held");
    }
    convert(state, pool, volumes, volumes.map(withoutVolume));
  },
};

export function failure(operation, { code, message }) {
  return { ok: false, state: operation?.type === "launch" ? "TASK_ERROR" : "OPERATION_ERROR", code, message };
}

/** Applies one operation to `pool`, the sum of the accepted offers, which the state no longer lists. */
export function applyOperation(state, pool, operation) {
  try {
    checkKeys(operation, ["type", "resources", ...(operation?.type === "launch" ? ["taskId"] : [])]);
    if (!Object.hasOwn(operations, operation.type)) fail("INVALID_ARGUMENT", `unknown operation ${operation.type}`);
    operations[operation.type](state, pool, operation);
    return { ok: true };
  } catch (error) {
    if (error.code === undefined) throw error;
    return failure(operation, error);
  }
}
