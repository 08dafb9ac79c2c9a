import { checkFields, checkLength, checkRecord } from "../checks.js";

/** A check for each field of an object of options. It gets the field's name as a message should say it. */
export type Checks = Record<string, (what: string, value: unknown) => unknown>;

export type Checked<Table extends Checks> = { [Field in keyof Table]?: ReturnType<Table[Field]> };

/** Returns a copy, without the fields that are undefined. */
export function checkEach<Table extends Checks>(
  what: string,
  value: unknown,
  checks: Table,
  nameOf = (field: string): string => `${field} of ${what}`,
): Checked<Table> {
  const fields = checkFields(what, value, Object.keys(checks));
  const given = Object.entries(checks).filter(([field]) => fields[field] !== undefined);
  return Object.fromEntries(
    given.map(([field, check]) => [field, check(nameOf(field), fields[field])]),
  ) as Checked<Table>;
}

/** Checks an object whose keys are users' names. */
export function checkValues<T>(
  what: string,
  value: unknown,
  check: (key: string, item: unknown) => T,
): Record<string, T> {
  const pairs = Object.entries(checkRecord(what, value));
  return Object.fromEntries(pairs.map(([key, item]) => [checkLength(`a name in ${what}`, key), check(key, item)]));
}
