// Readers of flags' values. Commander names the flag in the error.
import { InvalidArgumentError, Option } from "commander";

export function collect(value: string, earlier: readonly string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

/** `1_000`, `1,000` and `1e3` are all a thousand. */
export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    const number = Number(value.replace(/[_,](?=\d{3}\b|\d{3}_)/g, "").replace(/%$/, "") || NaN);
    if (Number.isInteger(number) && number >= least && number <= most) return number;
    throw new InvalidArgumentError(`Expected a whole number from ${least} to ${most}.`);
  };
}

/** Several, joined by commas or in repeated flags. */
export function someOf(
  choices: readonly string[],
): (value: string, earlier: readonly string[] | undefined) => string[] {
  return (value, earlier = []) => {
    const chosen = value.split(",").map((each) => each.trim().toLowerCase());
    if (chosen.every((each) => choices.includes(each))) return [...new Set([...earlier, ...chosen])];
    throw new InvalidArgumentError(`Expected one or more of ${choices.join(", ")}, joined by commas.`);
  };
}

/** Alone it means on, and `off,on` asks for both. */
export function switchOption(flag: string, description: string): Option {
  return new Option(`${flag} [off,on]`, `${description}; give both to compare`)
    .preset("on")
    .argParser(someOf(["off", "on"]));
}
