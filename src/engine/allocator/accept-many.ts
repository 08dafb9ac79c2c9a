import { checkFields } from "../checks.js";
import { checkEach, cut, faultAt, joined } from "../common/many.js";
import { within } from "../errors.js";
import * as wire from "../generated/allocator.js";
import type { Outcome } from "../kernel/channel.js";
import type { AllocatorLink } from "./link.js";
import { OK, type Step, checkAcceptedIds, checkRefusalMs, checkSteps, toRefusalMs, toSend } from "./offers.js";
import { resultsAmong, resultsOfSent } from "./offers.js";
import { explainRejection } from "./rejections.js";
import type { OperationResult } from "./types.js";

const FIELDS = ["offerIds", "operations", "refuseSeconds"] as const;
/** So many answers and operations fill a batch. */
const PART_SIZE = 256;

interface Answer extends wire.GivenAnswer {
  /** The operations, and among them those that failed before they were sent. */
  steps: Step[];
}

type Results = readonly OperationResult[];

/** By their length. Nearly every answer succeeds whole, and so needs no list of its own. */
const successes: Results[] = [];

function allOk(count: number): Results {
  const results = successes[count] ?? Object.freeze(new Array<OperationResult>(count).fill(OK));
  if (count <= PART_SIZE) successes[count] = results;
  return results;
}

function checkAnswer(value: unknown, usualRefuseMs: number): Answer {
  const { offerIds: ids, operations, refuseSeconds } = checkFields("an acceptance", value, FIELDS);
  const refuseMs = refuseSeconds === undefined ? usualRefuseMs : toRefusalMs(refuseSeconds);
  let field = "offerIds";
  try {
    const offerIds = checkAcceptedIds(ids);
    field = "operations";
    const steps = checkSteps(operations);
    return { refuseMs, offerIds, operations: toSend(steps), steps };
  } catch (error) {
    throw within(field, error);
  }
}

export function acceptMany(link: AllocatorLink, list: unknown, options: unknown): Outcome<Results[]> {
  const refuseMs = checkRefusalMs(options);
  const all = checkEach("acceptances", list, (value) => checkAnswer(value, refuseMs));
  const now = link.clock.now();
  // Only the kernel can tell that a group of offers is mixed, and it must do so before any part has run.
  const groups = all.map(({ offerIds }) => offerIds).filter((ids) => ids.length > 1);
  const parts = groups.length > 0 ? [all] : cut(all, PART_SIZE, ({ operations }) => 1 + operations.length);
  const send = (answers: Answer[]): Outcome<Results[]> =>
    wire.acceptMany(link, { now, groups, answers }, ({ mixedGroup, setbacks }, failures) => {
      if (mixedGroup === undefined) return resultsOf(answers, setbacks, failures);
      const index = answers.findIndex(({ offerIds }) => offerIds === groups[mixedGroup]);
      throw faultAt("acceptances", within(index, within("offerIds", explainRejection({ kind: "MixedOffers" }, {}))));
    });
  return joined(parts.map(send));
}

/** Both `setbacks` and `failures` are in the order of the answers. */
function resultsOf(answers: Answer[], setbacks: wire.Setback[], failures: wire.Failure[]): Results[] {
  let setbacksRead = 0;
  let failuresRead = 0;
  return answers.map(({ operations, steps }, index) => {
    const setback = setbacks.at(setbacksRead)?.index === index ? setbacks[setbacksRead++] : undefined;
    if (!setback && operations === steps) return allOk(steps.length);
    const own = failures.slice(failuresRead, (failuresRead += setback?.failures ?? 0));
    const read = operations === steps ? resultsOfSent : resultsAmong(steps);
    return read({ ...setback, count: operations.length }, own);
  });
}
