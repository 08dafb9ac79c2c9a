import { Calculator } from "../state/policy";
import { ExactCalculator } from "./exact";
import { HadoopCalculator } from "./hadoop";

/** By the protocol's CalculatorKind. */
export function makeCalculators(): StaticArray<Calculator> {
  return [new ExactCalculator(), new HadoopCalculator(true), new HadoopCalculator(false)];
}
