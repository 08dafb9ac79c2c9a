// What can be checked of an operation without knowing the offer.
import { checkArray, checkChoice, checkFields, checkId, isRecord, mismatch } from "../checks.js";
import { checkTaskResources } from "../common/task-resources.js";
import { FairlotError } from "../errors.js";
import { type GivenAnswer, type GivenOperation, OperationTypeNames } from "../generated/allocator.js";
import { toBundle } from "../resources/bundle.js";
import type { Entry } from "../resources/entry.js";
import { type Kind, invalidResources, isDynamicallyReserved, originOf } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";
import { describeBundle } from "../resources/text-form.js";

/** An operation that has failed before it was sent. */
export interface Flaw {
  index: number;
  isLaunch: boolean;
  error: FairlotError;
}

export interface CheckedOperations extends Pick<GivenAnswer, "operations" | "taskIds"> {
  flaws: Flaw[] | undefined;
}

interface ConversionRule {
  /** Whether the resources name the result, or the entry as it is now. */
  namesResult: boolean;
  expected: string;
  accepts(kind: Kind): boolean;
}

const RESERVATION = {
  expected: "dynamically reserved resources that are neither revocable nor a volume",
  accepts: (kind: Kind): boolean => isDynamicallyReserved(kind) && !kind.revocable && !kind.disk.persistence,
};

const CONVERSIONS = {
  reserve: { namesResult: true, ...RESERVATION },
  unreserve: { namesResult: false, ...RESERVATION },
  createVolume: {
    namesResult: true,
    expected: "persistent volumes on reserved disk that is not revocable",
    accepts: (kind) => kind.disk.persistence !== undefined && kind.role !== undefined && !kind.revocable,
  },
  destroyVolume: {
    namesResult: false,
    expected: "persistent volumes",
    accepts: (kind) => kind.disk.persistence !== undefined,
  },
} satisfies Record<string, ConversionRule>;

const OPERATION_FIELDS = ["type", "taskId", "resources"] as const;

function checkConversion(name: unknown, taskId: unknown, input: unknown): GivenOperation {
  const type = checkChoice("an operation's type", name, OperationTypeNames) as keyof typeof CONVERSIONS;
  if (taskId !== undefined) mismatch(`the taskId of ${type}`, "absent", taskId);
  const rule: ConversionRule = CONVERSIONS[type];
  const named = bundleOf(input);
  if (named.length === 0) invalidResources(`${type} needs some resources`);
  const toOrigin = (entry: Entry): Entry => {
    const kind = rule.accepts(entry.kind) ? originOf(entry.kind) : undefined;
    if (!kind) invalidResources(`${type} takes ${rule.expected}, not ${describeBundle([entry])}`);
    if (entry.kind.disk.persistence && entry.copies > 1) {
      invalidResources(`${type} must name a volume once, not ${describeBundle([entry])}`);
    }
    return { ...entry, kind };
  };
  const origins = toBundle(named.map(toOrigin));
  const [consumed, produced] = rule.namesResult ? [origins, named] : [named, origins];
  return { type, count: 1, consumed, produced };
}

/** A malformed operation fails by itself, and is not sent. Launches in a row mostly have the same resources. */
export function checkOperations(value: unknown): CheckedOperations {
  const list = checkArray("operations", value);
  const { length } = list;
  const taskIds = new Array<string | undefined>(length);
  let operations: GivenOperation[] = [];
  let flaws: Flaw[] | undefined;
  let sent = 0;
  let launches: GivenOperation | undefined;
  let theirResources: unknown;
  for (let index = 0; index < length; index++) {
    const item = list[index];
    try {
      const { type, taskId, resources } = checkFields("an operation", item, OPERATION_FIELDS);
      const id = type === "launch" ? checkId("a taskId", taskId) : undefined;
      if (id !== undefined && launches && resources === theirResources) {
        launches.count++;
      } else {
        const operation: GivenOperation =
          id === undefined
            ? checkConversion(type, taskId, resources)
            : { type: "launch", count: 1, consumed: checkTaskResources(resources), produced: undefined };
        // The first `push` would make room for 17.
        if (sent === 0) operations = [operation];
        else operations.push(operation);
        launches = id === undefined ? undefined : operation;
        theirResources = resources;
      }
      taskIds[sent++] = id;
    } catch (error) {
      if (!(error instanceof FairlotError)) throw error;
      (flaws ??= []).push({ index, isLaunch: isRecord(item) && item.type === "launch", error });
    }
  }
  return { operations, taskIds: flaws ? taskIds.slice(0, sent) : taskIds, flaws };
}
