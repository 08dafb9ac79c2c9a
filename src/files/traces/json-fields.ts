import { show } from "../../engine/checks.js";
import { InputError, type Place } from "../input-error.js";
import { isMapping } from "../schemas.js";

/** A value in a job's JSON. Whatever it cannot read is an `InputError` with the job's line and the field. */
export class JsonFields {
  constructor(
    private readonly value: unknown,
    readonly place: Place,
  ) {}

  get isStated(): boolean {
    return this.value !== undefined && this.value !== null && this.value !== "";
  }

  /** None, unless it is an object. */
  get keys(): string[] {
    return isMapping(this.value) ? Object.keys(this.value) : [];
  }

  get(key: string): JsonFields {
    return this.#below(key, isMapping(this.value) ? this.value[key] : undefined);
  }

  /** A list's items, or else the value alone. */
  items(): JsonFields[] {
    if (Array.isArray(this.value)) return this.value.map((item, index) => this.#below(index, item));
    return this.isStated ? [this] : [];
  }

  is(value: boolean): boolean {
    return this.value === value;
  }

  text(): string | undefined {
    if (!this.isStated) return undefined;
    if (typeof this.value === "string" || typeof this.value === "number") return String(this.value);
    throw this.fault(`expected text, not ${show(this.value)}`);
  }

  /** It may be in quotes. */
  number(least = 0): number | undefined {
    if (!this.isStated) return undefined;
    const number = typeof this.value === "string" && /^-?\d+$/.test(this.value) ? Number(this.value) : this.value;
    if (typeof number === "number" && Number.isFinite(number) && number >= least) return number;
    throw this.fault(`expected a number${least === 0 ? " of 0 or more" : ""}, not ${show(this.value)}`);
  }

  missing(): never {
    throw this.fault("is missing");
  }

  fault(problem: string): InputError {
    return new InputError(this.place, problem);
  }

  #below(step: string | number, value: unknown): JsonFields {
    return new JsonFields(value, { ...this.place, path: [...(this.place.path ?? []), step] });
  }
}
