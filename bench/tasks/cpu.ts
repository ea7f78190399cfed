import { existsSync, readdirSync, readFileSync } from "node:fs";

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
