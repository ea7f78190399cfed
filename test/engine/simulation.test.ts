import { expect, test } from "vitest";
import { sample } from "../support/sample.js";
import { Story } from "./story.js";

/** `SEED=n STORIES=1` plays one story again. */
const FIRST_SEED = Number(process.env.SEED ?? 1);
const STORIES = Number(process.env.STORIES ?? sample(100));

test(`the engine keeps its promises through ${STORIES} random stories`, { timeout: 3_600_000 }, async () => {
  const seen = new Map<string, number>();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + STORIES; seed++) {
    const counts = await new Story(seed).play().catch((cause: unknown) => {
      throw new Error(`the story of SEED=${seed} failed`, { cause });
    });
    for (const [what, count] of Object.entries(counts)) seen.set(what, (seen.get(what) ?? 0) + count);
  }
  // Stories in which nothing happens would pass too.
  const turns = ["optimistic", "pipelined", "locked", "undone"];
  for (const what of [
    ...turns,
    "acknowledged",
    "refused",
    "unknown",
    "unknown, stored",
    "EXPIRED",
    "graced",
    "charged",
  ])
    expect(seen.get(what) ?? 0, what).toBeGreaterThanOrEqual(Math.floor(STORIES / 10));
});

test("a seed gives the same story every time", async () => {
  const play = async () => {
    const story = new Story(FIRST_SEED);
    await story.play();
    return story.cluster.stored("a").log;
  };
  expect(await play()).toEqual(await play());
});
