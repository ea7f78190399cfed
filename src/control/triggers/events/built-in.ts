import { type EventType, GITHUB_PREFIX } from "./event-type.js";
import { githubEntries } from "./github.js";
import { type Entry, entryOf } from "./ranking.js";

/** Every event of a Standard Webhooks connection belongs to it, since a payload need not name its type. */
export const ANY_STANDARD_EVENT: EventType = {
  name: "standard_webhooks.any",
  description: "Every event from a Standard Webhooks source, whether or not it names its type.",
  provider: "STANDARD_WEBHOOKS",
  builtIn: true,
  sample: { type: "example.happened", data: { id: "1" } },
  filterFields: ["/type"],
};

export async function builtInEntries(): Promise<Entry<EventType>[]> {
  return [
    ...(await githubEntries()).values(),
    entryOf(ANY_STANDARD_EVENT, ["standard webhooks"], "any activity", "standard"),
  ];
}

export async function builtInType(name: string): Promise<EventType | undefined> {
  if (name === ANY_STANDARD_EVENT.name) return ANY_STANDARD_EVENT;
  return name.startsWith(GITHUB_PREFIX) ? (await githubEntries()).get(name)?.item : undefined;
}
