/** Runs `step` for each number below `count`, `width` at a time. */
export async function inParallel(count: number, width: number, step: (n: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  await Promise.all(
    Array.from({ length: width }, async () => {
      while (next < count) await step(next++);
    }),
  );
}
