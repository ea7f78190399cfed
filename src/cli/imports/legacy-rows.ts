import { canonical } from "../../core/capability/normalise.js";
import { type CsvRow, type CsvShape, type CsvTable, QUOTE_LISTS, readCsv } from "../../files/csv.js";
import { faultAt, type Place, placeText } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";
import { legacyPatterns } from "./legacy-capabilities.js";
import { checkNoDebris, checkSpelled } from "./legacy-debris.js";
import { checkNoSpill } from "./legacy-spill.js";

export type LegacyFlow = "report" | "job" | "action";

interface Named {
  readonly place: Place;
  readonly name: string;
  readonly description: string | undefined;
}

export interface LegacyAgent extends Named {
  readonly patterns: readonly string[];
  readonly enabled: boolean | undefined;
}

export interface LegacyWorkload extends Named {
  readonly slug: string | undefined;
}

const AGENTS: CsvShape = {
  required: ["name", "capabilities"],
  optional: ["enabled", "description"],
  remedy: "add one, or give --flow if these are reports, jobs or actions",
};
const WORKLOADS: CsvShape = { required: ["name"], optional: ["slug", "description"], remedy: "add one" };

function named({ place, cells }: CsvRow): Named {
  const name = cells.get("name");
  if (name === undefined) throw faultAt(place, "has no name; give one, or remove the row");
  checkNoDebris("name", name, place);
  if (!cells.has("slug")) checkSpelled("name", name, place);
  return { place, name, description: cells.get("description") };
}

function enabledOf({ place, cells }: CsvRow): boolean | undefined {
  const cell = cells.get("enabled");
  if (cell === undefined) return undefined;
  if (/^(t|true|y|yes|on|1(\.0)?)$/i.test(cell)) return true;
  if (/^(f|false|n|no|off|0(\.0)?)$/i.test(cell)) return false;
  throw faultAt(place, `enabled is "${cell}"; write true or false, or if it spilled from the left, ${QUOTE_LISTS}`);
}

function tablesOf(sources: readonly TextFile[], shape: CsvShape, warnings: string[]): CsvTable[] {
  const tables = sources.map((source) => readCsv(source, shape));
  warnings.push(...tables.flatMap((table) => table.warnings));
  return tables;
}

export function readLegacyAgents(sources: readonly TextFile[], warnings: string[]): LegacyAgent[] {
  const agents = new Map<string, LegacyAgent>();
  for (const table of tablesOf(sources, AGENTS, warnings)) {
    for (const row of table.rows) {
      const { place, name: written, description } = named(row);
      const name = canonical(written);
      const earlier = agents.get(name)?.place;
      if (earlier) throw faultAt(place, `agent "${name}" is also at ${placeText(earlier)}; rename or remove one`);
      const patterns = legacyPatterns(row.cells.get("capabilities") ?? "", place, warnings);
      agents.set(name, { place, name, description, patterns, enabled: enabledOf(row) });
    }
    checkNoSpill(table);
  }
  return [...agents.values()];
}

/** Reports or jobs of one name are different workloads, but an action is its name. */
export function readLegacyWorkloads(
  sources: readonly TextFile[],
  flow: LegacyFlow,
  warnings: string[],
): LegacyWorkload[] {
  const actions = new Map<string, Place>();
  return tablesOf(sources, WORKLOADS, warnings)
    .flatMap((table) => table.rows)
    .map((row) => ({ ...named(row), slug: row.cells.get("slug") }))
    .filter(({ name, place }) => {
      if (flow !== "action") return true;
      const earlier = actions.get(canonical(name));
      if (earlier) warnings.push(`${placeText(place)}: action "${name}" repeats ${placeText(earlier)}, and is skipped`);
      else actions.set(canonical(name), place);
      return !earlier;
    });
}
