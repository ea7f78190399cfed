/** Each limit's default. Every one is a server setting; `docs/limits.md` says what each protects. */
export const DEFAULT_LIMITS = {
  messageBytes: 4 * 1024 * 1024,
  requestsInFlight: 20_000,
  batchSize: 1_000,
  patternsPerAgent: 2_000,
  slotsPerAgent: 10_000,
  waitersPerNamespace: 100_000,
  delegationDepth: 8,
  delegationDescendants: 1_000,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;
