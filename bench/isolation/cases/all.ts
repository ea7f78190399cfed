import type { Case } from "../case.js";
import { drainingBatch, longExclusions, wildcards } from "./dear-requests.js";
import { namespaceDeleted } from "./deletion.js";
import { driftAndMetrics, explainAll, rulesRefuse } from "./large-fleet.js";
import { largeReplies, longHistory } from "./large-reads.js";
import { importBesideReplica, largestFleetFile, largeWebhook } from "./large-writes.js";
import { agentsLost, restart, suspension } from "./mass-events.js";
import { cappedTenants, policiesPut } from "./policies.js";
import { largestRoutes, rulePlaces, ruleWakes } from "./queues.js";
import { largestMessages, paddedWaits, waitingCalls } from "./shares.js";
import { deafWatchers } from "./watchers.js";

export const CASES: Readonly<Record<string, Case>> = {
  "agents-lost": agentsLost,
  restart,
  suspension,
  "long-exclusions": longExclusions,
  "draining-batch": drainingBatch,
  wildcards,
  "padded-waits": paddedWaits,
  "waiting-calls": waitingCalls,
  "largest-messages": largestMessages,
  "long-history": longHistory,
  "large-replies": largeReplies,
  "rule-wakes": ruleWakes,
  "rule-places": rulePlaces,
  "capped-tenants": cappedTenants,
  "policies-put": policiesPut,
  "largest-routes": largestRoutes,
  "rules-refuse": rulesRefuse,
  explain: explainAll,
  "drift-metrics": driftAndMetrics,
  "import-beside-replica": importBesideReplica,
  "largest-fleet-file": largestFleetFile,
  "large-webhook": largeWebhook,
  "namespace-deleted": namespaceDeleted,
  "deaf-watchers": deafWatchers,
};
