// What can be checked of an operation without knowing the offer.
import { checkChoice, checkFields, checkId, mismatch } from "../checks.js";
import { checkTaskResources } from "../common/task-resources.js";
import { type GivenOperation, OperationTypeNames } from "../generated/allocator.js";
import { toBundle } from "../resources/bundle.js";
import type { Entry } from "../resources/entry.js";
import { type Kind, invalidResources, isDynamicallyReserved, originOf } from "../resources/kind.js";
import { bundleOf } from "../resources/resources.js";
import { describeBundle } from "../resources/text-form.js";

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

function checkConversion(type: keyof typeof CONVERSIONS, input: unknown): GivenOperation {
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
  return { type, consumed, produced };
}

export function checkOperation(value: unknown): GivenOperation {
  const { type, taskId, resources } = checkFields("an operation", value, OPERATION_FIELDS);
  if (type === "launch") return { type, taskId: checkId("a taskId", taskId), consumed: checkTaskResources(resources) };
  const conversion = checkChoice("an operation's type", type, OperationTypeNames) as keyof typeof CONVERSIONS;
  if (taskId !== undefined) mismatch(`the taskId of ${conversion}`, "absent", taskId);
  return checkConversion(conversion, resources);
}
