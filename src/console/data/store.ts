import { useLayoutEffect, useState } from "preact/hooks";

/** A value of the whole tab, which components can follow. */
export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<Value>(initial: Value): Store<Value> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      if (value === current) return;
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, show] = useState(store.get);
  useLayoutEffect(() => {
    show(store.get);
    return store.subscribe(() => show(store.get));
  }, [store]);
  return store.get();
}
