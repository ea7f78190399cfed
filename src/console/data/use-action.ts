import { useState } from "preact/hooks";
import { type Problem, problemOf } from "./api.js";

export interface Action {
  readonly busy: boolean;
  readonly problem: Problem | undefined;
  /** Runs a write, unless one is running. It never rejects: a failure becomes `problem`. */
  run(write: () => Promise<unknown>): Promise<void>;
  clear(): void;
}

export function useAction(): Action {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  return {
    busy: state.busy,
    problem: state.problem,
    clear: () => setState({ busy: false }),
    async run(write) {
      if (state.busy) return;
      setState({ busy: true });
      const problem = await write().then(() => undefined, problemOf);
      setState({ busy: false, problem });
    },
  };
}
