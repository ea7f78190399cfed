import { existsSync, readdirSync, readFileSync } from "node:fs";
import { query } from "../test/support/postgres.js";

const MICROS_PER_TICK = 10_000;

/** The fields of a process's `stat`, from its state on; none if it has just ended. */
function statOf(pid: string): number[] {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, "utf8");
    return text
      .slice(text.lastIndexOf(")") + 2)
      .split(" ")
      .map(Number);
  } catch {
    return [];
  }
}

/** The microseconds of CPU that each process has used, with its children, live or ended. Only Linux tells. */
export function cpuOf(pids: readonly (number | undefined)[]): number[] {
  const all = existsSync("/proc/self/stat") ? readdirSync("/proc").filter((name) => /^\d+$/.test(name)) : [];
  const stats = all.map((name) => ({ id: Number(name), fields: statOf(name) }));
  return pids.map((pid) => {
    const family = stats.filter(({ id, fields }) => pid !== undefined && (id === pid || fields[1] === pid));
    const ticks = family.flatMap(({ fields }) => fields.slice(11, 15));
    return family.length === 0 ? Number.NaN : ticks.reduce((sum, count) => sum + count, 0) * MICROS_PER_TICK;
  });
}

/** The process whose children are all of a PostgreSQL on this machine. */
export async function postmasterOf(url: string): Promise<number | undefined> {
  const text = "select split_part(pg_read_file('postmaster.pid'), E'\\n', 1)::int as pid";
  return (await query<{ pid: number }>(url, text))[0]?.pid;
}
