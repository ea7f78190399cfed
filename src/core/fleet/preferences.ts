import { canonical } from "../capability/normalise.js";
import { Tally } from "../shares.js";
import { compareText } from "../words.js";
import { Coverage } from "./coverage.js";
import { ListIndex } from "./list-index.js";
import { Preference } from "./preference.js";
import type { AgentRow } from "./rows/agents.js";
import type { PreferenceRow, SplitRow } from "./rows/policy.js";
import type { Route } from "./rows/request.js";

/** One pattern of a target. Unlike a rule, a preference tells apart the groups that it spells out. */
interface Named {
  readonly name: string;
}

function byName(a: Named, b: Named): number {
  return compareText(a.name, b.name);
}

function patternIndex(): ListIndex<Named> {
  return new ListIndex(({ name }: Named) => [name], byName);
}

/** A namespace's preferences. */
export class Preferences {
  readonly splits = new Map<string, SplitRow>();
  readonly #coverage = new Coverage<Preference>(byName);
  /** How many targets have each pair of patterns. */
  readonly #uses = new Tally<string>();
  /** Made when it is next needed. */
  #targets: Record<"group" | "version", ListIndex<Named>> | undefined;

  get byName(): ReadonlyMap<string, Preference> {
    return this.#coverage.byName;
  }

  get innerWildcards(): number {
    return this.#coverage.innerWildcards;
  }

  /** Returns whether `classOf` may have changed, as it does not for new weights. */
  apply(name: string, row: PreferenceRow | null): boolean {
    const [before, preference] = [this.byName.get(name), row && new Preference(row)];
    this.#coverage.set(name, preference);
    const [gained, lost] = [this.#countTargets(preference, 1), this.#countTargets(before, -1)];
    if (gained || lost) this.#targets = undefined;
    return gained || lost;
  }

  /** The most specific of those that cover the work, and of equals the first by name. */
  applyingTo(route: Route): Preference | undefined {
    const covering = this.#coverage.covering(route);
    if (covering.length <= 1) return covering[0];
    const specificities = covering.map((preference) => preference.specificityFor(route));
    return covering[specificities.indexOf(Math.max(...specificities))];
  }

  /** Equal for agents that match the same targets. */
  classOf({ group, version }: AgentRow): string {
    if (this.byName.size === 0) return "";
    this.#targets ??= { group: this.#indexOf("group"), version: this.#indexOf("version") };
    return `${this.#targets.group.classOf(group)}/${this.#targets.version.classOf(canonical(version))}`;
  }

  /** Returns whether any came into use or went out of it. */
  #countTargets(preference: Preference | null | undefined, sign: 1 | -1): boolean {
    let changed = false;
    for (const { target } of preference?.posts ?? []) {
      const key = `${target.group}\n${target.version}`;
      changed ||= this.#uses.of(key) === (sign > 0 ? 0 : 1);
      this.#uses.add(key, sign);
    }
    return changed;
  }

  #indexOf(part: "group" | "version"): ListIndex<Named> {
    const index = patternIndex();
    const patterns = [...this.byName.values()].flatMap(({ posts }) => posts.map(({ target }) => target[part] || "*"));
    for (const name of new Set(patterns)) index.replace(undefined, { name });
    return index;
  }
}
