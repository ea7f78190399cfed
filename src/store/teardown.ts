/** The steps that undo a start, however far it got. */
export interface Teardown {
  add(step: () => Promise<unknown>): void;
  /** Runs each step once, the latest first. A step that fails does not keep the others from running. */
  run(): Promise<void>;
}

export function createTeardown(): Teardown {
  const steps: (() => Promise<unknown>)[] = [];
  async function run(): Promise<void> {
    const step = steps.pop();
    if (step) await step().finally(run);
  }
  return { add: (step) => void steps.push(step), run };
}
