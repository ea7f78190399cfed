import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type { EventType } from "./event-type.js";
import type { Entry } from "./ranking.js";

export interface Catalogue {
  readonly credit: string;
  readonly entries: readonly Entry<EventType>[];
}

const PACKAGE_FILE = pathToFileURL(createRequire(import.meta.url).resolve("caproute/package.json"));
export const CATALOGUE_FILE = new URL("dist/github-events.json", PACKAGE_FILE);

async function load(): Promise<Map<string, Entry<EventType>>> {
  const { entries }: Catalogue = JSON.parse(await readFile(CATALOGUE_FILE, "utf8"));
  return new Map(entries.map((entry) => [entry.item.name, entry]));
}

let loaded: Promise<ReadonlyMap<string, Entry<EventType>>> | undefined;

/** GitHub's event types by name. Their megabytes are read on first use. */
export function githubEntries(): Promise<ReadonlyMap<string, Entry<EventType>>> {
  loaded ??= load().catch((error: unknown) => {
    loaded = undefined;
    throw error;
  });
  return loaded;
}
