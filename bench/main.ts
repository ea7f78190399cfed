import { existsSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { cliOf } from "../test/support/process.js";
import { administration } from "./administration.js";
import { affinity } from "./affinity.js";
import { burdens } from "./burdens.js";
import { consolePages } from "./console.js";
import type { Measure, Settings } from "./contestant.js";
import { decisions } from "./decisions.js";
import { dispatch } from "./dispatch.js";
import { flow } from "./flow.js";
import { idle } from "./idle.js";
import { CASES } from "./isolation/cases/all.js";
import { isolation } from "./isolation/measure.js";
import { jwt } from "./jwt.js";
import { legacyImport } from "./legacy-import.js";
import { lone } from "./lone.js";
import { memory } from "./memory.js";
import { namespaces } from "./namespaces.js";
import { placement } from "./placement.js";
import { queueMemory } from "./queue-memory.js";
import { replicas } from "./replicas.js";
import { rules } from "./rules.js";
import { soak } from "./soak.js";
import { soakEmbedded } from "./soak-embedded.js";
import { streaming } from "./streaming.js";
import { ENTRIES } from "./tasks/entrants.js";
import { tasks } from "./tasks/measure.js";
import { throughput } from "./throughput.js";
import { watch } from "./watch.js";

const QUICK: Record<string, Measure> = { throughput, lone, rules, dispatch };

const MEASURES: Record<string, Measure> = {
  ...QUICK,
  tasks,
  import: legacyImport,
  "queue-memory": queueMemory,
  jwt,
  decisions,
  placement,
  memory,
  burdens,
  flow,
  replicas,
  streaming,
  watch,
  namespaces,
  administration,
  affinity,
  idle,
  console: consolePages,
  isolation,
  soak,
  "soak-embedded": soakEmbedded,
};

const WITH_BASELINE = [
  "throughput",
  "tasks",
  "lone",
  "memory",
  "namespaces",
  "administration",
  "affinity",
  "idle",
  "isolation",
];

const WITH_CHART = ["throughput", "tasks", "placement"];

const cleanUps: (() => unknown)[] = [];

async function cleanUp(): Promise<void> {
  while (cleanUps.length > 0) await cleanUps.pop()?.();
}

function positive(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a number above 0.");
}

function builtProgram(checkout: string): string {
  if (existsSync(cliOf(checkout))) return cliOf(checkout);
  throw new InvalidArgumentError(`There is no ${cliOf(checkout)}; run "npm run build" in that checkout.`);
}

async function run(names: string[], settings: Settings): Promise<void> {
  const chosen = names.length === 0 ? Object.keys(QUICK) : names.includes("all") ? Object.keys(MEASURES) : names;
  if (settings.chart !== undefined && chosen.filter((name) => WITH_CHART.includes(name)).length !== 1)
    throw new Error(`--chart draws one measure; name one of ${WITH_CHART.join(", ")}`);
  if (settings.baseline !== undefined && !chosen.some((name) => WITH_BASELINE.includes(name)))
    throw new Error(`--baseline applies only to ${WITH_BASELINE.join(", ")}`);
  console.log(`Node ${process.version} on ${availableParallelism()} cores (${cpus()[0]?.model}), shared by all parts`);
  console.log(
    `Medians of ${settings.rounds} rounds of ${settings.seconds} s, after ${settings.warmUpSeconds} s of warm-up`,
  );
  for (const [name, measure] of Object.entries(MEASURES)) {
    if (!chosen.includes(name)) continue;
    const report = await measure(settings, (step) => cleanUps.push(step)).finally(cleanUp);
    console.log(`\n${report.join("\n")}`);
  }
}

process.once("SIGINT", () => void cleanUp().finally(() => process.exit(130)));

await new Command("npm run bench --")
  .addArgument(
    new Argument("[measures...]", `what to measure; by default ${Object.keys(QUICK).join(", ")}`).choices([
      ...Object.keys(MEASURES),
      "all",
    ]),
  )
  .option("--rounds <count>", "rounds for each contestant", positive, 5)
  .option("--seconds <seconds>", "length of a round", positive, 2)
  .option("--warm-up-seconds <seconds>", "unmeasured load before the first round", positive, 3)
  .option("--chart <file>", `write an SVG bar chart of one of ${WITH_CHART.join(", ")}`)
  .option("--baseline <checkout>", `also run another build's server, in ${WITH_BASELINE.join(", ")}`, builtProgram)
  .option("--scale <share>", "size of the large measures, for a quick look", positive, 1)
  .addOption(new Option("--cases <names...>", "which cases of isolation to run").choices(Object.keys(CASES)))
  .addOption(new Option("--only <names...>", "which contestants of tasks to run").choices(Object.keys(ENTRIES)))
  .addOption(
    new Option("--protocol <name>", "what the SDKs speak in tasks").choices(["connect", "grpc"]).default("connect"),
  )
  .option("--cpu-prof <directory>", "in tasks, write a CPU profile of each Node process there, and skip lone tasks")
  .option("--idle-seconds <seconds>", "how long the idle measure watches; some upkeep runs once a minute", positive, 60)
  .option("--minutes <minutes>", "length of a soak", positive, 10)
  .option(
    "--rate <leases>",
    "the most leases a second in a soak; by default no limit, or 400 on the embedded database",
    positive,
  )
  .action(run)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(`bench: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  });
