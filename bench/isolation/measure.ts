import { startPostgres } from "../../test/support/postgres.js";
import { forEachBuild } from "../builds.js";
import type { Measure } from "../contestant.js";
import { CASES } from "./cases/all.js";
import { HEAP_MB } from "./stage.js";
import { runTrial } from "./trial.js";
import { missesOf, type Result, reportOf } from "./verdict.js";

/** Whether bystanders notice the worst that one token or one event can do. A miss by this build fails the run. */
export const isolation: Measure = async (settings, defer) => {
  const chosen = Object.entries(CASES).filter(([name]) => settings.cases?.includes(name) ?? true);
  const postgres = await startPostgres({ fsync: true });
  defer(() => postgres.close());
  const builds = await forEachBuild(settings, async (build) => {
    const results: Result[] = [];
    for (const [name, subject] of chosen) {
      const start = performance.now();
      const small = Math.ceil((subject.size * settings.scale) / 10);
      const tenth = await runTrial(postgres, build, subject, small, defer);
      const full = await runTrial(postgres, build, subject, small * 10, defer);
      results.push({ name, subject, tenth, full });
      const seconds = Math.round((performance.now() - start) / 1_000);
      console.error(`isolation: ${build.name}, ${name} (${seconds} s): ${full.failure ?? full.outcome}`);
    }
    return { name: build.name, results };
  });
  if (builds[0].results.flatMap(missesOf).length > 0) process.exitCode = 1;
  return [
    `Bystanders beside each case: token auth, PostgreSQL (fsync on), a heap of ${HEAP_MB} MB, scale ${settings.scale}`,
    ...builds.flatMap(({ name, results }) => reportOf(name, results)),
  ];
};
