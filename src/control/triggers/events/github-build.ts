// A step of the build: it writes GitHub's event types, so that no server needs the package of examples.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { JsonObject } from "@bufbuild/protobuf";
import { type EventType, GITHUB_PREFIX } from "./event-type.js";
import { githubFilterFields } from "./filter-fields.js";
import { CATALOGUE_FILE, type Catalogue } from "./github.js";
import { mended } from "./github-samples.js";
import { HAPPENINGS, SUBJECTS } from "./github-words.js";
import { type Entry, entryOf } from "./ranking.js";

interface Definition {
  readonly name: string;
  readonly actions: readonly string[];
  readonly examples: readonly JsonObject[];
}

/** The package lists it, but GitHub reports a merge as `closed`, so a subscription to it would never fire. */
const NEVER_SENT = "pull_request.merged";
/** Its actions are whatever the sender makes up. */
const FREE_ACTIONS = "repository_dispatch";

function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

function entriesOf({ name: event, actions, examples }: Definition): Entry<EventType>[] {
  const subjects = SUBJECTS[event] ?? [spaced(event)];
  const [first = {}] = examples;

  function entry(name: string, happening: string, example: JsonObject, borrowedFrom?: string): Entry<EventType> {
    const sample = mended(event, example);
    const note = borrowedFrom ? ` Its sample is borrowed from ${borrowedFrom}.` : "";
    const description = `${subjects[0]}: ${happening}.${note}`.replace(/^./, (letter) => letter.toUpperCase());
    const filterFields = githubFilterFields(sample);
    const type = {
      name: GITHUB_PREFIX + name,
      description,
      provider: "GITHUB",
      builtIn: true,
      sample,
      borrowedFrom,
      filterFields,
    } as const;
    return entryOf(type, subjects, happening);
  }

  const named = actions.filter((action) => event !== FREE_ACTIONS && `${event}.${action}` !== NEVER_SENT);
  return [
    entry(event, HAPPENINGS[event] ?? "any activity", first),
    ...named.map((action) => {
      const name = `${event}.${action}`;
      const happening = HAPPENINGS[name] ?? spaced(action);
      const own = examples.find((example) => example.action === action);
      if (own) return entry(name, happening, own);
      return entry(name, happening, { ...first, action }, `${GITHUB_PREFIX}${event}.${first.action}`);
    }),
  ];
}

const require = createRequire(import.meta.url);
const definitions: Definition[] = require("@octokit/webhooks-examples");
const catalogue: Catalogue = {
  credit: "The samples are from @octokit/webhooks-examples, under the MIT License.",
  entries: definitions.flatMap(entriesOf),
};
writeFileSync(CATALOGUE_FILE, JSON.stringify(catalogue));
