const MOST_BYTES_EACH = 16 * 2 ** 20;
const MOST_BYTES_IN_ALL = 48 * 2 ** 20;
/** A map's entry and a string's header. */
const ENTRY_BYTES = 96;

/** The memos that hold anything. The references are weak, so that a fleet which is let go takes its memos along. */
const filled = new Set<WeakRef<Memo<unknown>>>();
let bytesInAll = 0;

export function listBytes(list: readonly unknown[]): number {
  return 32 + 8 * list.length;
}

/** About what all the memos of this process hold. */
export function memoBytes(): number {
  return bytesInAll;
}

/**
 * Remembers answers that can be worked out again. Callers choose the keys and their length, and there are memos for each
 * namespace, so they are bounded in bytes, each alone and all together. One that is full starts afresh.
 */
export class Memo<Value> {
  readonly #answers = new Map<string, Value>();
  readonly #sizeOf: (value: never) => number;
  #bytes = 0;
  #reference: WeakRef<Memo<unknown>> | undefined;

  /** `sizeOf` gives the bytes that only the memo keeps alive, where a value has any. */
  constructor(sizeOf: (value: Value) => number = () => 0) {
    this.#sizeOf = sizeOf;
  }

  get(key: string, compute: (key: string) => Value): Value {
    let answer = this.#answers.get(key);
    if (answer === undefined) {
      answer = compute(key);
      this.set(key, answer);
    }
    return answer;
  }

  peek(key: string): Value | undefined {
    return this.#answers.get(key);
  }

  set(key: string, value: Value): void {
    const bytes = ENTRY_BYTES + 2 * key.length + this.#sizeOf(value as never);
    if (this.#bytes + bytes > MOST_BYTES_EACH) this.clear();
    if (bytesInAll + bytes > MOST_BYTES_IN_ALL) clearAll();
    if (bytes > MOST_BYTES_EACH) return;
    this.#reference ??= new WeakRef(this);
    if (this.#bytes === 0) filled.add(this.#reference);
    this.#answers.set(key, value);
    this.#bytes += bytes;
    bytesInAll += bytes;
  }

  clear(): void {
    if (this.#bytes === 0) return;
    this.#answers.clear();
    if (this.#reference) filled.delete(this.#reference);
    bytesInAll -= this.#bytes;
    this.#bytes = 0;
  }
}

function clearAll(): void {
  for (const reference of filled) reference.deref()?.clear();
  filled.clear();
  bytesInAll = 0;
}
