import type * as re2 from "re2js";
import { checkBoolean, checkFields, checkId, checkList, checkRecord, checkWord, compareText, show } from "../checks.js";
import { FairlotError } from "../errors.js";
import type { AgentSelector, AttributeMap } from "../kernel/agent-selector.js";
import { loadRe2 } from "../platform.js";
import type { Constraint } from "./types.js";

const TESTS = ["equals", "notEquals", "matches", "notMatches", "exists"] as const;
const NO_ATTRIBUTES: AttributeMap = new Map();
const MAX_CONSTRAINTS = 100_000;
/** RE2 takes time in proportion to a text's length times these, and a short pattern with repeats can have a million. */
const MAX_PATTERN_STEPS = 100_000;

interface CheckedConstraint {
  constraint: Constraint;
  holdsFor(value: string | undefined): boolean;
}

export function checkAttributes(value: unknown): AttributeMap {
  if (value === undefined) return NO_ATTRIBUTES;
  const pairs = Object.entries(checkRecord("attributes", value)).sort(([a], [b]) => compareText(a, b));
  return new Map(
    pairs.map(([name, text]) => [
      checkWord("an attribute's name", name),
      checkWord(`the attribute ${show(name)}`, text),
    ]),
  );
}

function parsePattern(pattern: string): re2.RE2JS {
  const { RE2JS } = loadRe2();
  try {
    return RE2JS.compile(pattern);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new FairlotError("INVALID_ARGUMENT", `${show(pattern)} is not an RE2 pattern: ${show(reason)}`, { cause });
  }
}

/** What one value of `constraints` has used of its limits, over all groups. */
class Budget {
  #constraints = 0;
  #steps = 0;

  countConstraint(): void {
    if (++this.#constraints <= MAX_CONSTRAINTS) return;
    throw new FairlotError("LIMIT_EXCEEDED", `constraints can have ${MAX_CONSTRAINTS} tests at most, in all groups`);
  }

  compile(pattern: string): (value: string) => boolean {
    const expression = parsePattern(pattern);
    this.#steps += expression.programSize();
    if (this.#steps <= MAX_PATTERN_STEPS) return (value) => expression.matches(value);
    throw new FairlotError(
      "LIMIT_EXCEEDED",
      `with ${show(pattern)}, the patterns of these constraints compile to more than ${MAX_PATTERN_STEPS} steps; repeat less`,
    );
  }
}

function checkConstraint(value: unknown, budget: Budget): CheckedConstraint {
  budget.countConstraint();
  const fields = checkFields("a constraint", value, ["attribute", ...TESTS]);
  const attribute = checkId("a constraint's attribute", fields.attribute);
  const [test, second] = TESTS.filter((name) => fields[name] !== undefined);
  if (test === undefined || second !== undefined) {
    throw new FairlotError(
      "INVALID_ARGUMENT",
      `the constraint ${show(value)} needs exactly one of ${TESTS.join(", ")}`,
    );
  }
  if (test === "exists") {
    const exists = checkBoolean("exists", fields.exists);
    return { constraint: { attribute, exists }, holdsFor: (text) => (text !== undefined) === exists };
  }
  const operand = checkWord(test, fields[test]);
  const isPattern = test === "matches" || test === "notMatches";
  const isNegated = test === "notEquals" || test === "notMatches";
  const fits = isPattern ? budget.compile(operand) : (text: string) => text === operand;
  return {
    constraint: { attribute, [test]: operand } as Constraint,
    holdsFor: (text) => (text !== undefined && fits(text)) !== isNegated,
  };
}

export function checkConstraints(value: unknown): AgentSelector {
  const budget = new Budget();
  const groups = checkList("constraints", value, (group) =>
    checkList("a group of constraints", group, (constraint) => checkConstraint(constraint, budget)),
  );
  return {
    json: JSON.stringify(groups.map((group) => group.map((each) => each.constraint))),
    admits: (attributes) =>
      groups.length === 0 ||
      groups.some((group) => group.every((each) => each.holdsFor(attributes.get(each.constraint.attribute)))),
  };
}
