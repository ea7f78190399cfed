/** What is held of one limit: by all, by the asker's namespace, and by its token. */
export interface Holdings {
  readonly all: number;
  readonly namespace: number;
  readonly token: number;
}

/** Whose share is used up. With "all", so many hold a small share that the reserve is gone too. */
export type Shortage = keyof Holdings;

/**
 * The one rule by which every limit is shared. Up to the limit anyone gets in, so that a lone user can have all of it.
 * Past it lie two reserves of a quarter each: the first for tokens that stay within an eighth of the limit, and the
 * second for namespaces that do. So one token cannot touch the first, nor one namespace the second.
 */
export function shortageOf(held: Holdings, amount: number, limit: number): Shortage | undefined {
  const over = held.all + amount - limit;
  if (over <= 0) return undefined;
  const [share, reserve] = [Math.ceil(limit / 8), Math.ceil(limit / 4)];
  if (held.token + amount > share) return "token";
  if (over <= reserve) return undefined;
  if (held.namespace + amount > share) return "namespace";
  return over <= 2 * reserve ? undefined : "all";
}

/** Amounts by key, and their sum. A key that holds nothing takes no memory. */
export class Tally<Key> {
  total = 0;
  readonly #amounts = new Map<Key, number>();

  of(key: Key): number {
    return this.#amounts.get(key) ?? 0;
  }

  add(key: Key, amount: number): void {
    if (amount === 0) return;
    const sum = this.of(key) + amount;
    if (sum === 0) this.#amounts.delete(key);
    else this.#amounts.set(key, sum);
    this.total += amount;
  }
}
