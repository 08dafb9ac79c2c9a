// Commands that run the kernel's resource arithmetic on its own, so that it can be checked and measured.
import { readBundle, readQuantities, writeBundle } from "./wire/codec";
import { output } from "./wire/words";
import { MutableBundle } from "./resources/mutable-bundle";
import { Quantities } from "./resources/quantities";

const first = new MutableBundle();
const second = new MutableBundle();
const result = new MutableBundle();
const limits = new Quantities();

export function runContains(): void {
  readBundle(first);
  readBundle(second);
  output.flag(first.contains(second));
}

export function runCombine(): void {
  runContains();
  result.copy(first);
  result.add(second);
  writeBundle(result);
  first.subtract(second);
  writeBundle(first);
}

export function runShrink(): void {
  readBundle(result);
  limits.clearLimits();
  result.shrink(readQuantities(limits));
  writeBundle(result);
}
