import { randomUUID } from "node:crypto";
import { create, toBinary } from "@bufbuild/protobuf";
import {
  BatchLeaseResultSchema,
  BatchReleaseResultSchema,
  LeaseState,
  RoutingService,
} from "../src/gen/caproute/v1/routing_pb.js";
import type { Cycle } from "./contestant.js";
import { type Channel, frameOf } from "./grpc-channel.js";
import { delimited, repeated, seek } from "./wire.js";
import { NAMESPACE, requirementSets } from "./workload.js";

const { lease, release, batchLease, batchRelease } = RoutingService.method;

export interface Work {
  readonly requiredCapabilities: string[];
  readonly principal?: string;
}

export function standardWorks(): Work[] {
  return requirementSets().map((requiredCapabilities) => ({ requiredCapabilities }));
}

/** Encodes the works in turn, each time with a new request id. */
function leaseRequests(works: readonly Work[], namespace: string): () => Buffer {
  const requests = works.map((work) => toBinary(lease.input, create(lease.input, { namespace, ...work })));
  let sent = 0;
  return () =>
    Buffer.concat([
      requests[sent++ % requests.length] as Uint8Array,
      delimited(lease.input.field.requestId.number, Buffer.from(randomUUID())),
    ]);
}

/** The field that releases the grant, or nothing after a refusal. */
function releaseOf(grant: Uint8Array | undefined): Buffer | undefined {
  const leaseId = grant && seek(grant, lease.output.field.leaseId.number)?.bytes();
  return leaseId && delimited(release.input.field.leaseId.number, leaseId);
}

function isReleased(ending: Uint8Array | undefined): boolean {
  return ending !== undefined && seek(ending, release.output.field.state.number)?.int32() === LeaseState.RELEASED;
}

/** One Lease and one Release. It counts only if the first grants and the second answers RELEASED. */
export function leaseCycle(
  channel: Channel,
  works: readonly Work[] = standardWorks(),
  namespace: string = NAMESPACE,
  onGrant?: () => void,
): Cycle {
  const nextRequest = leaseRequests(works, namespace);
  const inNamespace = delimited(release.input.field.namespace.number, Buffer.from(namespace));
  return async () => {
    const leaseId = releaseOf(await channel.call(lease, frameOf(nextRequest())));
    if (leaseId === undefined) return 0;
    onGrant?.();
    return isReleased(await channel.call(release, frameOf(Buffer.concat([inNamespace, leaseId])))) ? 1 : 0;
  };
}

/** One BatchLease, and one BatchRelease of what it granted. Each lease that answers RELEASED counts. */
export function batchCycle(
  channel: Channel,
  size: number,
  works: readonly Work[] = standardWorks(),
  namespace: string = NAMESPACE,
): Cycle {
  const nextRequest = leaseRequests(works, "");
  async function call(method: typeof batchLease | typeof batchRelease, requests: Buffer[]): Promise<Uint8Array[]> {
    const { field } = method.input;
    const fields = requests.map((request) => delimited(field.requests.number, request));
    const message = Buffer.concat([delimited(field.namespace.number, Buffer.from(namespace)), ...fields]);
    return repeated(await channel.call(method, frameOf(message)), method.output.field.results.number);
  }
  return async () => {
    const grants = await call(batchLease, Array.from({ length: size }, nextRequest));
    const releases = grants.flatMap(
      (result) => releaseOf(seek(result, BatchLeaseResultSchema.field.response.number)?.bytes()) ?? [],
    );
    if (releases.length === 0) return 0;
    const endings = await call(batchRelease, releases);
    return endings.filter((result) => isReleased(seek(result, BatchReleaseResultSchema.field.response.number)?.bytes()))
      .length;
  };
}
