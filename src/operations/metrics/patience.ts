/** A scrape matters most when the database is slow, so it leaves out what takes longer than this. */
const PATIENCE_MS = 1_000;

/** The result of `work`, or undefined if it fails or is late. */
export function ifPrompt<Result>(work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, undefined);
    void work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
