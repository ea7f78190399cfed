import { matchesAny } from "../capability/match.js";
import { listBytes, Memo } from "../memo.js";
import { ListIndex } from "./list-index.js";
import type { Route } from "./rows/request.js";

const ALL = ["*"];
const NONE: readonly never[] = [];

/** In a quota or a preference, an empty list matches all. */
function orAll(patterns: readonly string[]): readonly string[] {
  return patterns.length > 0 ? patterns : ALL;
}

export interface Lists {
  readonly principals: readonly string[];
  readonly capabilities: readonly string[];
}

interface Covering {
  readonly name: string;
  readonly row: Lists;
}

/** Up to this many quotas or preferences, asking each whether it covers some work costs less than a search. */
export const FEW_TO_ASK = 8;

export function coversWork({ principals, capabilities }: Lists, { principal, requirements }: Route): boolean {
  return matchesAny(orAll(principals), principal) && requirements.some((each) => matchesAny(orAll(capabilities), each));
}

/** Quotas or preferences, by name and by the work that they cover. */
export class Coverage<Item extends Covering> {
  readonly byName = new Map<string, Item>();
  readonly #byPrincipal: ListIndex<Item>;
  readonly #byCapability: ListIndex<Item>;
  readonly #forRequirement = new Memo<readonly Item[]>(listBytes);
  /** A grant asks about its route several times over. */
  #last: { readonly route: Route; readonly items: readonly Item[] } | undefined;

  constructor(private readonly compare: (a: Item, b: Item) => number) {
    this.#byPrincipal = new ListIndex(({ row }: Item) => orAll(row.principals), compare);
    this.#byCapability = new ListIndex(({ row }: Item) => orAll(row.capabilities), compare);
  }

  get innerWildcards(): number {
    return this.#byPrincipal.innerWildcards + this.#byCapability.innerWildcards;
  }

  set(name: string, item: Item | null): void {
    for (const index of [this.#byPrincipal, this.#byCapability]) index.replace(this.byName.get(name), item);
    if (item) this.byName.set(name, item);
    else this.byName.delete(name);
    this.#forRequirement.clear();
    this.#last = undefined;
  }

  /** Those that match the principal and any of the requirements, in order. */
  covering(route: Route): readonly Item[] {
    if (this.byName.size === 0) return NONE;
    if (this.#last?.route !== route) this.#last = { route, items: this.#find(route) };
    return this.#last.items;
  }

  #find({ requirements, principal }: Route): readonly Item[] {
    const each: Item[][] = [];
    for (const requirement of requirements) {
      const items = this.#forRequirement.get(requirement, this.#byCapability.matching);
      if (items.length === this.byName.size) return this.#byPrincipal.matching(principal);
      each.push(this.#byPrincipal.among(items, principal));
    }
    return each.length === 1 ? (each[0] as Item[]) : [...new Set(each.flat())].sort(this.compare);
  }
}
