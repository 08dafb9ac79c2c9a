import { createRequire } from "node:module";
import type * as re2 from "re2js";
import { checkBoolean, checkFields, checkId, checkList, checkRecord, checkWord, compareText, show } from "../checks.js";
import { FairlotError } from "../errors.js";
import type { AgentSelector, AttributeMap } from "../kernel/agent-selector.js";
import type { Constraint } from "./types.js";

const TESTS = ["equals", "notEquals", "matches", "notMatches", "exists"] as const;
const NO_ATTRIBUTES: AttributeMap = new Map();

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

/** RE2 takes linear time on any pattern. It is loaded on first use, since most programs have none. */
function compilePattern(pattern: string): (value: string) => boolean {
  const { RE2JS } = createRequire(import.meta.url)("re2js") as typeof re2;
  try {
    const expression = RE2JS.compile(pattern);
    return (value) => expression.matches(value);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new FairlotError("INVALID_ARGUMENT", `${show(pattern)} is not an RE2 pattern: ${show(reason)}`, { cause });
  }
}

function checkConstraint(value: unknown): CheckedConstraint {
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
  const fits = isPattern ? compilePattern(operand) : (text: string) => text === operand;
  return {
    constraint: { attribute, [test]: operand } as Constraint,
    holdsFor: (text) => (text !== undefined && fits(text)) !== isNegated,
  };
}

export function checkConstraints(value: unknown): AgentSelector {
  const groups = checkList("constraints", value, (group) =>
    checkList("a group of constraints", group, checkConstraint),
  );
  return {
    json: JSON.stringify(groups.map((group) => group.map((each) => each.constraint))),
    admits: (attributes) =>
      groups.length === 0 ||
      groups.some((group) => group.every((each) => each.holdsFor(attributes.get(each.constraint.attribute)))),
  };
}
