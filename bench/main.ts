import { availableParallelism, cpus } from "node:os";
import { Argument, Command, InvalidArgumentError } from "commander";
import type { Measure, Schedule } from "./contestant.js";
import { decisions } from "./decisions.js";
import { dispatch } from "./dispatch.js";
import { legacyImport } from "./legacy-import.js";
import { memory } from "./memory.js";
import { queueMemory } from "./queue-memory.js";
import { rules } from "./rules.js";
import { throughput } from "./throughput.js";

const MEASURES: Record<string, Measure> = {
  throughput,
  rules,
  dispatch,
  import: legacyImport,
  "queue-memory": queueMemory,
  decisions,
  memory,
};

const cleanUps: (() => unknown)[] = [];

async function cleanUp(): Promise<void> {
  while (cleanUps.length > 0) await cleanUps.pop()?.();
}

function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number above 0.");
}

async function run(names: string[], schedule: Schedule): Promise<void> {
  console.log(`Node ${process.version} on ${availableParallelism()} cores (${cpus()[0]?.model}), shared by all parts`);
  console.log(
    `Medians of ${schedule.rounds} rounds of ${schedule.seconds} s, after ${schedule.warmUpSeconds} s of warm-up`,
  );
  for (const [name, measure] of Object.entries(MEASURES)) {
    if (names.length > 0 && !names.includes(name)) continue;
    const report = await measure(schedule, (step) => cleanUps.push(step)).finally(cleanUp);
    console.log(`\n${report.join("\n")}`);
  }
}

process.once("SIGINT", () => void cleanUp().finally(() => process.exit(130)));

await new Command("npm run bench --")
  .addArgument(new Argument("[measures...]", "what to measure; everything by default").choices(Object.keys(MEASURES)))
  .option("--rounds <count>", "rounds for each contestant", positive, 5)
  .option("--seconds <seconds>", "length of a round", positive, 4)
  .option("--warm-up-seconds <seconds>", "unmeasured load before the first round", positive, 4)
  .option("--scale <share>", "size of the memory and burdens measures, for a quick look", positive, 1)
  .action(run)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`bench: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  });
