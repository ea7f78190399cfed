/** Remembers answers until it is cleared. Callers choose the keys, so it starts afresh instead of growing for ever. */
export class Memo<V> {
  readonly #answers = new Map<string, V>();

  constructor(private readonly capacity: number) {}

  get(key: string, compute: (key: string) => V): V {
    let answer = this.#answers.get(key);
    if (answer === undefined) {
      answer = compute(key);
      if (this.#answers.size >= this.capacity) this.#answers.clear();
      this.#answers.set(key, answer);
    }
    return answer;
  }

  clear(): void {
    if (this.#answers.size > 0) this.#answers.clear();
  }
}
