import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { snakeCase } from "../../core/words.js";
import type { ApplyFleetRequest, Namespace } from "../../gen/caproute/v1/admin_pb.js";
import { type Agent, AgentSource } from "../../gen/caproute/v1/agent_pb.js";
import { FlowSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { EffectSchema, type Preference, type Quota, QuotaScopeSchema } from "../../gen/caproute/v1/policy_pb.js";
import { vacantGroups } from "./agent-view.js";
import { durationText } from "./duration.js";
import { enumWord } from "./enums.js";
import { abridged } from "./output.js";

/** The lists of a fleet file. One that an export leaves out does not compile. */
type Lists = Omit<
  {
    readonly [Field in keyof ApplyFleetRequest as ApplyFleetRequest[Field] extends object[] ? Field : never]: Readonly<
      ApplyFleetRequest[Field]
    >;
  },
  "schedules" | "subscriptions" | "connections" | "eventTypes"
>;

export interface FleetState extends Lists {
  readonly settings: Namespace;
}

/** Drops what a reader would assume anyway. */
function stated(fields: Record<string, unknown>): object {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length : value)),
  );
}

function agentEntry(agent: Agent): object {
  const { name, group, description, version, endpoint, capacity, acceptsTasks, credentials, capabilities } = agent;
  return stated({
    name,
    group: group !== name && group,
    description,
    version,
    endpoint,
    endpoint_binding: agent.endpointBinding,
    endpoint_tenant: agent.endpointTenant,
    capacity,
    accepts_tasks: acceptsTasks,
    credentials,
    capabilities,
    capability_details: agent.capabilityDetails.map((detail) =>
      stated({
        capability: detail.capability,
        original_name: detail.originalName,
        description: detail.description,
        input_schema: detail.inputSchema,
      }),
    ),
  });
}

function durationOf(duration: Duration | undefined): string | undefined {
  return duration && durationText(durationMs(duration));
}

function quotaEntry({
  name,
  principals,
  capabilities,
  groups,
  per,
  label,
  unit,
  defaultCost,
  limit,
  window,
}: Quota): object {
  const scope = per !== 0 && enumWord(QuotaScopeSchema, per);
  return {
    ...stated({ name, principals, capabilities, groups, per: scope, label, unit }),
    ...(defaultCost !== undefined && { default_cost: defaultCost }),
    ...stated({ limit, window: durationOf(window) }),
  };
}

function preferenceEntry({ name, principals, capabilities, tiers }: Preference): object {
  const entries = tiers.map(({ targets, spillAfter }) =>
    stated({
      targets: targets.map(({ group, version, weight = 1 }) => ({
        ...stated({ group, version }),
        ...(weight !== 1 && { weight }),
      })),
      spill_after: durationOf(spillAfter),
    }),
  );
  return stated({ name, principals, capabilities, tiers: entries });
}

function leftOut(what: string, names: readonly string[]): string[] {
  return names.length === 0 ? [] : [`${what} are left out: ${abridged(names, 20)}`];
}

/** The fleet file that makes this state in `namespace`, and what it cannot hold. */
export function fleetFileOf(state: FleetState, namespace: string): { file: object; warnings: string[] } {
  const { allowAll, defaultAgent, ejection } = state.settings;
  const agents = state.agents.filter(({ source }) => source !== AgentSource.CODE);
  // A switch on a name that the file does not make would fail the whole file in a new namespace.
  const made = new Set(agents.flatMap(({ name, group }) => [name, group]));
  const entries: Record<keyof Lists, object[]> = {
    agents: agents.map(agentEntry),
    agentStates: state.agentStates
      .filter(({ agentName }) => made.has(agentName))
      .map(({ agentName, disabled, draining }) => ({ agent_name: agentName, disabled, draining })),
    rules: state.rules
      .filter(({ name }) => !(allowAll && name === "allow-all"))
      .map(({ name, effect, principals, capabilities, groups }) => ({
        name,
        effect: enumWord(EffectSchema, effect),
        principals,
        capabilities,
        groups,
      })),
    executors: state.executors.map(({ name, remote, credentials, settingsUrl }) =>
      stated({ name, remote, credentials, settings_url: settingsUrl }),
    ),
    quotas: state.quotas.map(quotaEntry),
    preferences: state.preferences.map(preferenceEntry),
    workloads: state.workloads.map(({ flow, name, slug, description }) =>
      stated({ flow: enumWord(FlowSchema, flow), name, slug, description }),
    ),
    workflows: state.workflows.map(({ name, lockedAgent }) => stated({ name, locked_agent: lockedAgent })),
  };
  const lists = stated(Object.fromEntries(Object.entries(entries).map(([key, list]) => [snakeCase(key), list])));
  const registered = state.agents.filter(({ source }) => source === AgentSource.CODE).map(({ name }) => name);
  const vacant = new Set(vacantGroups(state).map(({ agentName }) => agentName));
  const switches = state.agentStates
    .map(({ agentName }) => agentName)
    .filter((name) => !made.has(name) && !vacant.has(name));
  return {
    file: { namespace, allow_all: allowAll, default_agent: defaultAgent, ejection, ...lists },
    warnings: [
      ...leftOut("agents that register from code", registered),
      ...leftOut("switches that disable or drain only such agents", switches),
      ...leftOut("switches on groups that have no instance", [...vacant]),
    ],
  };
}
