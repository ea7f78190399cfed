/** How many of a seeded test's random cases to try: all with ALL_CASES=1, as in CI, and otherwise the first fifth. */
export function sample(cases: number): number {
  return process.env.ALL_CASES === "1" ? cases : Math.ceil(cases / 5);
}
