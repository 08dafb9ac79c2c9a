import { expect, test } from "vitest";
import { NONE } from "../../dist/engine/kernel/constants.js";
import { Slots } from "../../dist/engine/kernel/slots.js";

// A claim that a fork kept for ever would change no answer, and only leak.
test("a copy of slots loses claims with its original until it is finished, and gains none", () => {
  const slots = new Slots();
  const ids = ["ended before", "ended after", "claimed twice", "claimed after"];
  for (const id of [...ids.slice(0, 3), "claimed twice"]) slots.claim(id);
  const finish = slots.beginCopy();
  slots.claim("claimed after");
  for (const id of ["ended before", "claimed twice"]) slots.unclaimId(id);
  const copy = finish();
  slots.unclaimId("ended after");

  const heldBy = (table) => ids.filter((id) => table.find(id) !== NONE);
  expect(heldBy(copy)).toEqual(["ended after", "claimed twice"]);
  copy.unclaimId("claimed twice");
  expect([heldBy(copy), heldBy(slots)]).toEqual([["ended after"], ["claimed twice", "claimed after"]]);
});
