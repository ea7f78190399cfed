/** Each limit's default. Every one is a server setting; `docs/reference/limits.md` says what each protects. */
export const DEFAULT_LIMITS = {
  messageBytes: 4 * 1024 * 1024,
  objectsPerMessage: 100_000,
  requestsInFlight: 20_000,
  bytesInFlight: 32 * 1024 * 1024,
  batchSize: 1_000,
  entriesPerFleetFile: 25_000,
  patternsPerAgent: 2_000,
  detailBytesPerAgent: 1024 * 1024,
  wildcardsPerNamespace: 5_000,
  policiesPerNamespace: 1_000,
  slotsPerAgent: 10_000,
  waitersPerNamespace: 100_000,
  namespaceBytes: 288 * 1024 * 1024,
  waitingCalls: 200_000,
  payloadBytes: 256 * 1024,
  eventsPerAttempt: 100_000,
  eventBytesPerAttempt: 16 * 1024 * 1024,
  // Stock protobuf libraries read 100 nested messages, and an object in a Struct is three.
  jsonDepth: 32,
  delegationDepth: 8,
  delegationDescendants: 1_000,
  bindingsPerNamespace: 200,
  schedulesPerNamespace: 1_000,
  webhookBytes: 25 * 1024 * 1024,
  subscriptionsPerNamespace: 1_000,
  connectionRequestsPerAgent: 10,
  pendingApprovals: 20,
  approvalSeconds: 24 * 3_600,
  historyHours: 7 * 24,
  offlineInstanceSeconds: 3_600,
  metricGroups: 200,
  metricNamespaces: 50,
};

export type Limits = Readonly<typeof DEFAULT_LIMITS>;

/** The least value of a limit, where that is not 1. Request ids are remembered for a day, in the history. */
export const LEAST_LIMITS = { historyHours: 24 } satisfies Partial<Limits>;
