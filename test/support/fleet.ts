import type { MessageInitShape } from "@bufbuild/protobuf";
import type { AgentSchema, PutAgentResponse } from "../../src/gen/caproute/v1/agent_pb.js";
import {
  type ExplainRequestSchema,
  type ExplainResponse,
  type Lease,
  type LeaseRequestSchema,
  type LeaseResponse,
  ObstacleKind,
  Outcome,
  type ReleaseResponse,
} from "../../src/gen/caproute/v1/routing_pb.js";
import type { Clients } from "./clients.js";

type Fields<Init> = Exclude<Init, { $typeName: string }>;
export type AgentFields = Fields<MessageInitShape<typeof AgentSchema>>;
export type LeaseFields = Fields<MessageInitShape<typeof LeaseRequestSchema>>;
export type ExplainFields = Fields<MessageInitShape<typeof ExplainRequestSchema>>;

/** The clients of one namespace, with short forms of the calls that most tests make. */
export interface Fleet extends Clients {
  put(name: string, capabilities: string[], fields?: AgentFields): Promise<PutAgentResponse>;
  lease(requirements: string | string[], fields?: LeaseFields): Promise<LeaseResponse>;
  explain(requirements: string | string[], fields?: ExplainFields): Promise<ExplainResponse>;
  /** Leases, and throws with the reason if that is refused. */
  grant(requirements: string | string[], fields?: LeaseFields): Promise<LeaseResponse>;
  release(lease: { leaseId: string }): Promise<ReleaseResponse>;
  getLease(lease: { leaseId: string }): Promise<Lease | undefined>;
}

export function fleetOf(clients: Clients): Fleet {
  const { agents, routing } = clients;
  const lease: Fleet["lease"] = (wanted, fields) => routing.lease({ requiredCapabilities: [wanted].flat(), ...fields });
  return {
    ...clients,
    lease,
    put: (name, capabilities, fields) => agents.putAgent({ agent: { name, capabilities, ...fields } }),
    explain: (wanted, fields) => routing.explain({ requiredCapabilities: [wanted].flat(), ...fields }),
    release: ({ leaseId }) => routing.release({ leaseId }),
    getLease: async ({ leaseId }) => (await routing.getLease({ leaseId })).lease,
    async grant(wanted, fields) {
      const response = await lease(wanted, fields);
      if (response.outcome !== Outcome.GRANTED) throw new Error(`expected a grant, got: ${response.routingReason}`);
      return response;
    },
  };
}

/** The three refusals, for `toMatchObject`. */
export const BUSY = { outcome: Outcome.BUSY, retryable: true, selectedAgent: "" };
export const UNROUTABLE = { outcome: Outcome.UNROUTABLE, retryable: false, selectedAgent: "" };
export const UNROUTABLE_FOR_NOW = { ...UNROUTABLE, retryable: true };

/** The names of one candidate's obstacle kinds, in the order given. */
export function obstaclesOf({ candidates }: ExplainResponse, name: string): string[] | undefined {
  return candidates.find(({ agent }) => agent === name)?.obstacles.map(({ kind }) => ObstacleKind[kind]);
}

/** Every page of a list. */
export async function pagesOf<Page extends { nextPageToken: string }>(
  list: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  let token = "";
  do {
    const page = await list(token);
    pages.push(page);
    token = page.nextPageToken;
  } while (token !== "");
  return pages;
}
