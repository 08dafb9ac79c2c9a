// Checks that are put together from others, so that a field of an argument is one line in a table.
import {
  checkBetween,
  checkChoice,
  checkKeys,
  checkLength,
  checkList,
  checkRecord,
  checkWholeBetween,
} from "./checks.js";
import { at, within } from "./errors.js";

/** Returns the value in the form that the code needs, or throws. `what` is the value's name in a message. */
export type Check<T> = (what: string, value: unknown) => T;

export interface Rule<T> {
  check: Check<T>;
  /** The field's name in a message, if that is not its key. */
  what?: string;
  /** What an absent field stands for, in its checked form. */
  default?: T;
  /** An absent field is checked too, and so refused in the check's own words. */
  required?: true;
}

/** A bare check is for a field that may be absent. */
export type Table = Record<string, Check<unknown> | Rule<unknown>>;

type ValueOf<Field> = Field extends Check<infer T> | { check: Check<infer T> } ? T : never;
type AlwaysThere<Fields> = {
  [Key in keyof Fields]: Fields[Key] extends { default: unknown } | { required: true } ? Key : never;
}[keyof Fields];

export type Checked<Fields extends Table> = { [Key in keyof Fields]?: ValueOf<Fields[Key]> } & {
  [Key in AlwaysThere<Fields>]: ValueOf<Fields[Key]>;
};

/** The check of an object that has these fields and no others. It returns a copy, in the table's order. */
export function objectOf<Fields extends Table>(
  table: Fields,
  nameOf?: (field: string, what: string) => string,
): Check<Checked<Fields>> {
  const keys = Object.keys(table);
  const rules = Object.entries(table).map(([key, field], index) => {
    const rule: Rule<unknown> = typeof field === "function" ? { check: field } : field;
    const { check, what: name = key, default: fallback, required = false } = rule;
    return { key, bit: 1 << index, name, check, fallback, required };
  });
  return (what, value) => {
    const given = checkRecord(what, value);
    const listed = checkKeys(what, given, keys);
    // Looking up an absent key is slow, and needed only for an instance, whose getters are not listed.
    const present = given.constructor === Object ? listed : -1;
    const checked: Record<string, unknown> = {};
    for (const rule of rules) {
      const item = present & rule.bit ? given[rule.key] : undefined;
      try {
        const isAbsent = item === undefined && !rule.required;
        const result = isAbsent ? rule.fallback : rule.check(nameOf?.(rule.name, what) ?? rule.name, item);
        if (result !== undefined) checked[rule.key] = result;
      } catch (error) {
        throw within(rule.key, error);
      }
    }
    return checked as Checked<Fields>;
  };
}

/** Checks an object whose keys are users' names. */
export function checkValues<T>(
  what: string,
  value: unknown,
  check: (key: string, item: unknown) => T,
): Record<string, T> {
  const pairs = Object.entries(checkRecord(what, value));
  return Object.fromEntries(
    pairs.map(([key, item]) => at(key, () => [checkLength(`a name in ${what}`, key), check(key, item)] as const)),
  );
}

export function arrayOf<T>(itemName: string, check: Check<T>): Check<T[]> {
  const checkItem = (item: unknown): T => check(itemName, item);
  return (what, value) => checkList(what, value, checkItem);
}

export function between(least: number, most: number): Check<number> {
  return (what, value) => checkBetween(what, value, least, most);
}

export function wholeBetween(least: number, most: number): Check<number> {
  return (what, value) => checkWholeBetween(what, value, least, most);
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Check<Choice> {
  return (what, value) => checkChoice(what, value, choices);
}

/** For a check that has its own name for the value. */
export function selfNamed<T>(check: (value: unknown) => T): Check<T> {
  return (_what, value) => check(value);
}

/** For a field that is ignored, or that can be checked only together with another. */
export const unchecked: Check<unknown> = (_what, value) => value;
