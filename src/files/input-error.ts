import { type ErrorDetails, FairlotError, type FieldPath } from "../engine/errors.js";

/** Where something is in a user's file. */
export interface Place {
  file: string;
  line?: number | undefined;
  /** The keys and indices that lead to a field, or the title of a table's column. */
  path?: FieldPath | undefined;
}

const LONGEST_FIELD = 200;
const LONGEST_PROBLEM = 1200;

/** A parser's message may hold any length of the file's text. Its two ends say what is wrong. */
function abridged(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest / 2)}…${text.slice(-longest / 2)}` : text;
}

/** A fault in a user's file. Its message is all that the user needs: `cluster.yaml:3: agents[0].count: …`. */
export class InputError extends FairlotError {
  constructor(place: Place, problem: string, details?: ErrorDetails) {
    const { path = details?.path } = place;
    const field = abridged(describePath(place.path ?? []), LONGEST_FIELD);
    const message = `${describeLine(place)}: ${field && `${field}: `}${abridged(problem, LONGEST_PROBLEM)}`;
    super("INVALID_FILE", message, { ...details, path });
  }
}

function describePath(path: FieldPath): string {
  return path.map((step, depth) => (typeof step === "number" ? `[${step}]` : depth > 0 ? `.${step}` : step)).join("");
}

export function describeLine({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** Turns the library's refusal of a value into a fault at the place that the value came from. */
export function blame(error: unknown, place: Place): unknown {
  const isAboutInput =
    error instanceof FairlotError && !["ENGINE_FAILED", "CLOSED", "INVALID_FILE"].includes(error.code);
  return isAboutInput ? new InputError(place, error.message, { path: error.path, figures: error.figures }) : error;
}

/** Lets the library check a mapping from a file. A refusal becomes a fault at the field that its path names. */
export function checkWithLibrary<Value, Result>(
  value: Value,
  check: (value: Value) => Result,
  placeOf: (path: FieldPath) => Place,
): Result {
  try {
    return check(value);
  } catch (error) {
    const path = error instanceof FairlotError ? error.path : [];
    // A file has shorter ways to write some lists, so the library's indices need not be the file's.
    const firstIndex = path.findIndex((step) => typeof step === "number");
    throw blame(error, placeOf(firstIndex < 0 ? path : path.slice(0, firstIndex)));
  }
}

const LONGEST_QUOTE = 80;

/** A user's value, as a message shows it. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}
