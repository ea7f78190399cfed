import { readdirSync } from "node:fs";
import type { DescFile, DescMethod } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcTransport } from "@connectrpc/connect-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { failureOf } from "../support/failure.js";
import { startIssuer, type TestIssuer } from "../support/issuer.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { eventually } from "../support/waits.js";
import { bind, signIn } from "./jwt-support.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

const ROLES = ["ADMIN", "VIEWER", "CALLER", "AGENT"] as const;

/** Who may call what. It is written out, and not read from the handlers, so that widening one fails here. */
const TABLE: Record<string, string> = {
  "AdminService.PutNamespace": "ADMIN",
  "AdminService.DeleteNamespace": "",
  "AdminService.GetKeyRing": "",
  "AdminService.ReencryptSecrets": "",
  "AdminService.GetNamespace": "ADMIN VIEWER",
  "AdminService.ListNamespaces": "ADMIN VIEWER CALLER AGENT",
  "AdminService.ApplyFleet": "ADMIN",
  "AdminService.ExportFleet": "ADMIN VIEWER",
  "AdminService.ListAgentStates": "ADMIN VIEWER",
  "AgentService.PutAgent": "ADMIN",
  "AgentService.GetAgent": "ADMIN VIEWER",
  "AgentService.ListAgents": "ADMIN VIEWER",
  "AgentService.GetRoster": "ADMIN VIEWER CALLER AGENT",
  "AgentService.ListCapabilities": "ADMIN VIEWER CALLER AGENT",
  "AgentService.SetAgentState": "ADMIN",
  "AgentService.ReadmitAgent": "ADMIN",
  "AgentService.DeleteAgent": "ADMIN",
  "AgentService.TransferAgent": "ADMIN",
  "AgentService.RegisterAgent": "ADMIN AGENT",
  "AgentService.Heartbeat": "ADMIN AGENT",
  "AgentService.DeregisterAgent": "ADMIN AGENT",
  "ApprovalService.GetApproval": "ADMIN VIEWER",
  "ApprovalService.ListApprovals": "ADMIN VIEWER",
  "ApprovalService.DecideApproval": "ADMIN",
  "AuditService.ListDecisions": "ADMIN VIEWER",
  "AuditService.CountDecisions": "ADMIN VIEWER",
  "AuditService.GetOverview": "ADMIN VIEWER",
  "AuditService.CountPreferredGrants": "ADMIN VIEWER",
  "AuditService.Watch": "ADMIN VIEWER CALLER AGENT",
  "AuditService.GetDrift": "ADMIN VIEWER",
  "AuditService.PreviewChange": "ADMIN VIEWER",
  "CatalogService.CreateWorkload": "ADMIN",
  "CatalogService.UpdateWorkload": "ADMIN",
  "CatalogService.DeleteWorkload": "ADMIN",
  "CatalogService.GetWorkload": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.ListWorkloads": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.RunWorkload": "ADMIN CALLER AGENT",
  "CatalogService.SuggestCapabilities": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.PutExecutor": "ADMIN",
  "CatalogService.DeleteExecutor": "ADMIN",
  "CatalogService.GetExecutor": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.ListExecutors": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.PutWorkflow": "ADMIN",
  "CatalogService.DeleteWorkflow": "ADMIN",
  "CatalogService.GetWorkflow": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.ListWorkflows": "ADMIN VIEWER CALLER AGENT",
  "CatalogService.ResolveAgent": "ADMIN VIEWER CALLER",
  "CatalogService.RecordAgentChoice": "ADMIN CALLER",
  "PolicyService.PutRule": "ADMIN",
  "PolicyService.DeleteRule": "ADMIN",
  "PolicyService.GetRule": "ADMIN VIEWER",
  "PolicyService.ListRules": "ADMIN VIEWER",
  "PolicyService.PutQuota": "ADMIN",
  "PolicyService.DeleteQuota": "ADMIN",
  "PolicyService.GetQuota": "ADMIN VIEWER",
  "PolicyService.ListQuotas": "ADMIN VIEWER",
  "PolicyService.PutPreference": "ADMIN",
  "PolicyService.DeletePreference": "ADMIN",
  "PolicyService.GetPreference": "ADMIN VIEWER",
  "PolicyService.ListPreferences": "ADMIN VIEWER",
  "RoutingService.Lease": "ADMIN CALLER AGENT",
  "RoutingService.Release": "ADMIN CALLER AGENT",
  "RoutingService.Renew": "ADMIN CALLER AGENT",
  "RoutingService.BatchLease": "ADMIN CALLER AGENT",
  "RoutingService.BatchRelease": "ADMIN CALLER AGENT",
  "RoutingService.BatchRenew": "ADMIN CALLER AGENT",
  "RoutingService.Explain": "ADMIN VIEWER CALLER AGENT",
  "RoutingService.GetLease": "ADMIN VIEWER CALLER AGENT",
  "RoutingService.ListLeases": "ADMIN VIEWER CALLER AGENT",
  "RoutingService.ListWaiters": "ADMIN VIEWER CALLER AGENT",
  "TaskService.Dispatch": "ADMIN CALLER AGENT",
  "TaskService.GetTask": "ADMIN VIEWER CALLER AGENT",
  "TaskService.BatchDispatch": "ADMIN CALLER AGENT",
  "TaskService.WatchResults": "ADMIN VIEWER CALLER AGENT",
  "TaskService.ListTasks": "ADMIN VIEWER CALLER AGENT",
  "TaskService.CancelTask": "ADMIN CALLER AGENT",
  "TaskService.RetryTask": "ADMIN CALLER AGENT",
  "TaskService.DeclineTask": "ADMIN AGENT",
  "TaskService.WatchAssignments": "ADMIN AGENT",
  "TaskService.WatchTask": "ADMIN VIEWER CALLER AGENT",
  "TaskService.AppendTaskEvents": "ADMIN AGENT",
  "TaskService.BatchAppendTaskEvents": "ADMIN AGENT",
  "TaskService.CompleteTask": "ADMIN AGENT",
  "TaskService.BatchCompleteTask": "ADMIN AGENT",
  "TokenService.CreateToken": "ADMIN",
  "TokenService.RevokeToken": "ADMIN",
  "TokenService.GetToken": "ADMIN",
  "TokenService.ListTokens": "ADMIN",
  "TokenService.PutBinding": "ADMIN",
  "TokenService.DeleteBinding": "ADMIN",
  "TokenService.GetBinding": "ADMIN VIEWER",
  "TokenService.ListBindings": "ADMIN VIEWER",
  "TokenService.GetCaller": "ADMIN VIEWER CALLER AGENT",
  "TriggerService.CreateSchedule": "ADMIN",
  "TriggerService.PutSchedule": "ADMIN",
  "TriggerService.GetSchedule": "ADMIN VIEWER",
  "TriggerService.ListSchedules": "ADMIN VIEWER",
  "TriggerService.SetScheduleState": "ADMIN",
  "TriggerService.DeleteSchedule": "ADMIN",
  "TriggerService.CreateSubscription": "ADMIN",
  "TriggerService.PutSubscription": "ADMIN",
  "TriggerService.GetSubscription": "ADMIN VIEWER",
  "TriggerService.ListSubscriptions": "ADMIN VIEWER",
  "TriggerService.SetSubscriptionState": "ADMIN",
  "TriggerService.DeleteSubscription": "ADMIN",
  "TriggerService.DryRunSchedule": "ADMIN VIEWER",
  "TriggerService.DryRunSubscription": "ADMIN VIEWER",
  "TriggerService.CreateConnection": "ADMIN",
  "TriggerService.PutConnection": "ADMIN",
  "TriggerService.UpdateConnection": "ADMIN",
  "TriggerService.GetConnection": "ADMIN VIEWER",
  "TriggerService.ListConnections": "ADMIN VIEWER",
  "TriggerService.DeleteConnection": "ADMIN",
  "TriggerService.PutEventType": "ADMIN",
  "TriggerService.GetEventType": "ADMIN VIEWER",
  "TriggerService.ListEventTypes": "ADMIN VIEWER",
  "TriggerService.DeleteEventType": "ADMIN",
  "TriggerService.ListDeliveries": "ADMIN VIEWER",
  "TriggerService.RerunDelivery": "ADMIN",
};

/** What a handler may say of an empty request, once the call is in. */
const FROM_A_HANDLER = ["INVALID_FIELD", "PARENT_LEASE_REQUIRED"];

const CONTRACT = new URL("../../src/gen/caproute/v1/", import.meta.url);
const modules: Record<string, Partial<DescFile>>[] = await Promise.all(
  readdirSync(CONTRACT).map((file) => import(new URL(file, CONTRACT).href)),
);
const methods = modules
  .flatMap((module) => Object.values(module))
  .flatMap((value) => (value.kind === "file" ? (value.services ?? []) : []))
  .flatMap((service) => service.methods);
const nameOf = (method: DescMethod): string => `${method.parent.name}.${method.name}`;

let server: TestServer;
let issuer: TestIssuer;
let namespace: string;
const tokens: Record<string, string | undefined> = {
  none: undefined,
  unknown: `cpr_${"a".repeat(43)}`,
  root: ADMIN_TOKEN,
};

beforeAll(async () => {
  issuer = await startIssuer();
  server = await startTestServer({ ...WITH_TOKENS, issuers: [issuer.settings] });
  const root = await rootOf(server);
  namespace = root.namespace;
  const expired = await issue(server, root, { role: Role.ADMIN, expireTime: timestampFromMs(Date.now() + 1_500) });
  const revoked = await issue(server, root, { role: Role.ADMIN });
  await revoked.tokens.getCaller({});
  await root.tokens.revokeToken({ tokenId: revoked.tokenId });
  const elsewhere = await rootOf(server);
  const foreign = await issue(server, elsewhere, { role: Role.ADMIN });
  await bind(elsewhere, issuer, { role: Role.ADMIN });
  tokens["foreign JWT"] = (await signIn(server, issuer, elsewhere)).token;
  tokens["unbound JWT"] = await issuer.sign({ sub: "nobody" });
  tokens["expired JWT"] = await issuer.sign({ job: "ADMIN", exp: 1 });
  Object.assign(tokens, { expired: expired.token, revoked: revoked.token, foreign: foreign.token });
  for (const role of ROLES) {
    const principal = role === "AGENT" ? "agent:workers" : "user:someone";
    tokens[role] = (await issue(server, root, { role: Role[role], principal })).token;
    await bind(root, issuer, { name: role, claims: { job: role }, role: Role[role], principal });
    // Being an admin of another namespace must add nothing here.
    tokens[`${role} JWT`] = (await signIn(server, issuer, elsewhere, { job: role })).token;
  }
  await eventually(() => failureOf(expired.tokens.getCaller({})));
});
afterAll(() => Promise.all([server.close(), issuer.close()]));

test("the table has every RPC of the contract, and no other", () => {
  expect(methods.map(nameOf).sort()).toEqual(Object.keys(TABLE).sort());
});

type Invoke = (
  request: object,
  options: { headers: Record<string, string> },
) => Promise<unknown> | AsyncIterable<unknown>;

describe.each(["http", "grpc"])("on the %s port", (port) => {
  test.each(methods.map((method) => [nameOf(method), method] as const))(
    "%s lets in only its roles",
    async (name, method) => {
      const transport =
        port === "grpc"
          ? createGrpcTransport({ baseUrl: `http://127.0.0.1:${server.grpcPort}` })
          : createConnectTransport({ baseUrl: server.url, httpVersion: "1.1" });
      const invoke = createClient(method.parent, transport)[method.localName] as unknown as Invoke;

      async function outcomeWith(token: string | undefined): Promise<string> {
        const reply = invoke(
          { namespace, validateOnly: name === "AdminService.DeleteNamespace" },
          { headers: token ? { authorization: `Bearer ${token}` } : {} },
        );
        const first = Symbol.asyncIterator in reply ? reply[Symbol.asyncIterator]().next() : reply;
        if (
          await first.then(
            () => true,
            () => false,
          )
        )
          return "in";
        const { code, reason } = await failureOf(first);
        return FROM_A_HANDLER.includes(reason) ? "in" : `${Code[code]} ${reason}`;
      }

      const outcomes = await Promise.all(
        Object.entries(tokens).map(async ([who, token]) => [who, await outcomeWith(token)]),
      );
      // An empty row is for the admin token alone.
      const allowed = TABLE[name]?.split(" ") ?? [];
      expect(Object.fromEntries(outcomes)).toEqual({
        none: "Unauthenticated TOKEN_MISSING",
        unknown: "Unauthenticated TOKEN_INVALID",
        expired: "Unauthenticated TOKEN_EXPIRED",
        revoked: "Unauthenticated TOKEN_REVOKED",
        foreign: "PermissionDenied NAMESPACE_NOT_ALLOWED",
        "expired JWT": "Unauthenticated TOKEN_EXPIRED",
        "unbound JWT": "PermissionDenied NO_BINDING",
        "foreign JWT": "PermissionDenied NO_BINDING",
        root: "in",
        ...Object.fromEntries(
          ROLES.flatMap((role) =>
            [role, `${role} JWT`].map((who) => [
              who,
              allowed.includes(role) ? "in" : "PermissionDenied ROLE_NOT_ALLOWED",
            ]),
          ),
        ),
      });
    },
  );
});
