import { inspect } from "node:util";
import fc from "fast-check";
import { test } from "vitest";
import { Rejection } from "../../src/core/rejection.js";
import { SEED } from "../core/arbitraries.js";
import { sample } from "../support/sample.js";

/** Multiplies every target's number of inputs. */
const SCALE = Number(process.env.FUZZ ?? 1);
const HOUR_MS = 3_600_000;

export interface Target<Input> {
  readonly name: string;
  /** The number of inputs in a run of CI. */
  readonly runs: number;
  readonly inputs: fc.Arbitrary<Input>;
  /** Feeds the parser one input, and asserts what must hold of the result. */
  check(input: Input): unknown;
  /** Tells a clear refusal from a fault. Unset means that `check` must not throw. */
  readonly refusal?: (error: Error) => boolean;
}

export const isRejection = (error: Error): boolean => error instanceof Rejection && error.reason !== "INTERNAL";

/** Declares a test in which every input gets a result or a clear refusal. */
export function fuzz<Input>({ name, runs, inputs, check, refusal }: Target<Input>): void {
  const numRuns = process.env.FUZZ ? Math.ceil(runs * SCALE) : sample(runs);
  test(`${name} (${numRuns} inputs, SEED=${SEED})`, { timeout: SCALE > 1 ? HOUR_MS : undefined }, async () => {
    let results = 0;
    const property = fc.asyncProperty(inputs, async (input) => {
      try {
        await check(input);
        results++;
      } catch (error) {
        if (!(error instanceof Error && refusal?.(error)) || error.message.includes("call stack")) throw error;
      }
    });
    const run = await fc.check(property, { seed: SEED, numRuns });
    const input = inspect(run.counterexample?.[0], { depth: 6, maxStringLength: 600 });
    if (run.failed) throw new Error(`SEED=${SEED} FUZZ=${SCALE} fails on ${input}`, { cause: run.errorInstance });
    if (results === 0) throw new Error("every input was refused, so the parser was hardly tried");
  });
}
