import { BinaryReader } from "@bufbuild/protobuf/wire";
import { LeaseState, RoutingService } from "../src/gen/caproute/v1/routing_pb.js";
import type { Cycle } from "./contestant.js";
import { type Channel, frame } from "./grpc-channel.js";
import { NAMESPACE, requirementSets } from "./workload.js";

const { lease, release } = RoutingService.method;

export interface Work {
  readonly requiredCapabilities: string[];
  readonly principal?: string;
}

/** One Lease and one Release. It counts only if the first grants and the second answers RELEASED. */
export function leaseCycle(
  channel: Channel,
  works: readonly Work[] = requirementSets().map((requiredCapabilities) => ({ requiredCapabilities })),
): Cycle {
  const requests = works.map((work) => frame(lease.input, { namespace: NAMESPACE, ...work }));
  let sent = 0;
  return async () => {
    const grant = await channel.call(lease, requests[sent++ % requests.length] as Buffer);
    const leaseId = seek(grant, lease.output.field.leaseId.number)?.string();
    if (leaseId === undefined) return 0;
    const ending = await channel.call(release, frame(release.input, { namespace: NAMESPACE, leaseId }));
    return seek(ending, release.output.field.state.number)?.int32() === LeaseState.RELEASED ? 1 : 0;
  };
}

function seek(message: Buffer, field: number): BinaryReader | undefined {
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === field) return reader;
    reader.skip(type);
  }
  return undefined;
}
