import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import type { Clients } from "./clients.js";

interface Expected {
  readonly etag?: string | undefined;
  readonly createOnly?: boolean;
}

/** One resource named `it`, of a kind that has a Put. `text` is the value of one of its writable fields. */
export interface Specimen {
  readonly kind: "rule" | "quota" | "preference" | "executor" | "workflow" | "agent";
  entry(text: string, etag?: string): object;
  /** Resolves to the new etag. */
  put(clients: Clients, text: string, expected?: Expected): Promise<string | undefined>;
  get(clients: Clients): Promise<{ text: string | undefined; etag: string | undefined }>;
  list(clients: Clients): Promise<{ name: string; etag: string }[]>;
  delete(clients: Clients, etag?: string): Promise<unknown>;
}

const name = "it";
const rule = (text: string, etag?: string) => ({
  name,
  effect: Effect.DENY,
  principals: [text],
  capabilities: ["*"],
  groups: ["*"],
  etag,
});
const quota = (text: string, etag?: string) => ({ name, principals: [text], limit: 1, etag });
const preference = (text: string, etag?: string) => ({ name, principals: [text], tiers: [{ targets: [{}] }], etag });
const executor = (text: string, etag?: string) => ({ name, remote: true, credentials: [text], etag });
const workflow = (text: string, etag?: string) => ({ name, lockedAgent: text, etag });
const agent = (text: string, etag?: string) => ({ name, description: text, etag });

export const SPECIMENS: readonly Specimen[] = [
  {
    kind: "rule",
    entry: rule,
    put: async ({ policy }, text, { etag, createOnly } = {}) =>
      (await policy.putRule({ rule: rule(text, etag), createOnly })).rule?.etag,
    get: ({ policy }) =>
      policy.getRule({ ruleName: name }).then(({ rule }) => ({ text: rule?.principals[0], etag: rule?.etag })),
    list: async ({ policy }) => (await policy.listRules({})).rules,
    delete: ({ policy }, etag) => policy.deleteRule({ ruleName: name, etag }),
  },
  {
    kind: "quota",
    entry: quota,
    put: async ({ policy }, text, { etag, createOnly } = {}) =>
      (await policy.putQuota({ quota: quota(text, etag), createOnly })).quota?.etag,
    get: ({ policy }) =>
      policy.getQuota({ quotaName: name }).then(({ quota }) => ({ text: quota?.principals[0], etag: quota?.etag })),
    list: async ({ policy }) => (await policy.listQuotas({})).quotas,
    delete: ({ policy }, etag) => policy.deleteQuota({ quotaName: name, etag }),
  },
  {
    kind: "preference",
    entry: preference,
    put: async ({ policy }, text, { etag, createOnly } = {}) =>
      (await policy.putPreference({ preference: preference(text, etag), createOnly })).preference?.etag,
    get: ({ policy }) =>
      policy
        .getPreference({ preferenceName: name })
        .then(({ preference }) => ({ text: preference?.principals[0], etag: preference?.etag })),
    list: async ({ policy }) => (await policy.listPreferences({})).preferences,
    delete: ({ policy }, etag) => policy.deletePreference({ preferenceName: name, etag }),
  },
  {
    kind: "executor",
    entry: executor,
    put: async ({ catalog }, text, { etag, createOnly } = {}) =>
      (await catalog.putExecutor({ executor: executor(text, etag), createOnly })).executor?.etag,
    get: ({ catalog }) =>
      catalog
        .getExecutor({ executorName: name })
        .then(({ executor }) => ({ text: executor?.credentials[0], etag: executor?.etag })),
    list: async ({ catalog }) => (await catalog.listExecutors({})).executors,
    delete: ({ catalog }, etag) => catalog.deleteExecutor({ executorName: name, etag }),
  },
  {
    kind: "workflow",
    entry: workflow,
    put: async ({ catalog }, text, { etag, createOnly } = {}) =>
      (await catalog.putWorkflow({ workflow: workflow(text, etag), createOnly })).workflow?.etag,
    get: ({ catalog }) =>
      catalog
        .getWorkflow({ workflowName: name })
        .then(({ workflow }) => ({ text: workflow?.lockedAgent, etag: workflow?.etag })),
    list: async ({ catalog }) => (await catalog.listWorkflows({})).workflows,
    delete: ({ catalog }, etag) => catalog.deleteWorkflow({ workflowName: name, etag }),
  },
  {
    kind: "agent",
    entry: agent,
    put: async ({ agents }, text, { etag, createOnly } = {}) =>
      (await agents.putAgent({ agent: agent(text, etag), createOnly })).agent?.etag,
    get: ({ agents }) =>
      agents.getAgent({ agentName: name }).then(({ agent }) => ({ text: agent?.description, etag: agent?.etag })),
    list: async ({ agents }) => (await agents.listAgents({})).agents,
    delete: ({ agents }, etag) => agents.deleteAgent({ agentName: name, etag }),
  },
];
