import { AdminService, type ListAgentStatesResponse } from "../../gen/caproute/v1/admin_pb.js";
import { AgentService, type ListAgentsResponse } from "../../gen/caproute/v1/agent_pb.js";
import {
  CatalogService,
  type Flow,
  type ListExecutorsResponse,
  type ListWorkflowsResponse,
  type ListWorkloadsResponse,
} from "../../gen/caproute/v1/catalog_pb.js";
import {
  type ListPreferencesResponse,
  type ListQuotasResponse,
  type ListRulesResponse,
  PolicyService,
} from "../../gen/caproute/v1/policy_pb.js";
import type { Connection } from "./connection.js";
import { readPages } from "./paging.js";

export function readAgents(
  { client, namespace }: Connection,
  filter: { group?: string; query?: string; includeDetails?: boolean } = {},
): Promise<ListAgentsResponse> {
  return readPages(
    (paging) => client(AgentService).listAgents({ namespace, ...filter, ...paging }),
    (page) => page.agents,
  );
}

export function readAgentStates({ client, namespace }: Connection): Promise<ListAgentStatesResponse> {
  return readPages(
    (paging) => client(AdminService).listAgentStates({ namespace, ...paging }),
    (page) => page.agentStates,
  );
}

export function readRules(
  { client, namespace }: Connection,
  filter: { query?: string } = {},
): Promise<ListRulesResponse> {
  return readPages(
    (paging) => client(PolicyService).listRules({ namespace, ...filter, ...paging }),
    (page) => page.rules,
  );
}

export function readQuotas(
  { client, namespace }: Connection,
  filter: { query?: string } = {},
): Promise<ListQuotasResponse> {
  return readPages(
    (paging) => client(PolicyService).listQuotas({ namespace, ...filter, ...paging }),
    (page) => page.quotas,
  );
}

export function readPreferences(
  { client, namespace }: Connection,
  filter: { query?: string } = {},
): Promise<ListPreferencesResponse> {
  return readPages(
    (paging) => client(PolicyService).listPreferences({ namespace, ...filter, ...paging }),
    (page) => page.preferences,
  );
}

export function readExecutors({ client, namespace }: Connection): Promise<ListExecutorsResponse> {
  return readPages(
    (paging) => client(CatalogService).listExecutors({ namespace, ...paging }),
    (page) => page.executors,
  );
}

export function readWorkflows({ client, namespace }: Connection): Promise<ListWorkflowsResponse> {
  return readPages(
    (paging) => client(CatalogService).listWorkflows({ namespace, ...paging }),
    (page) => page.workflows,
  );
}

export function readWorkloads(
  { client, namespace }: Connection,
  filter: { flow?: Flow; query?: string } = {},
): Promise<ListWorkloadsResponse> {
  return readPages(
    (paging) => client(CatalogService).listWorkloads({ namespace, ...filter, ...paging }),
    (page) => page.workloads,
  );
}
