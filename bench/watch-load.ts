// Opens watchers of one namespace over bare HTTP/2, and answers each line of its input with what they have counted.
import { once } from "node:events";
import { connect } from "node:http2";
import { createInterface } from "node:readline";
import { AuditService } from "../src/gen/caproute/v1/audit_pb.js";
import { frame, pathOf } from "./grpc-channel.js";
import { repeated } from "./wire.js";

export interface Order {
  readonly port: number;
  readonly namespace: string;
  readonly token: string;
  /** The kinds of each watcher. */
  readonly watchers: readonly string[][];
}

export interface Tally {
  changes: number;
  ended: boolean;
}

const PREFIX_BYTES = 5;
const { watch } = AuditService.method;

async function open({ port, namespace, token }: Order, kinds: string[]): Promise<Tally> {
  const tally = { changes: 0, ended: false };
  const headers = { "content-type": "application/grpc", te: "trailers", authorization: `Bearer ${token}` };
  const stream = connect(`http://127.0.0.1:${port}`).request({ ":method": "POST", ":path": pathOf(watch), ...headers });
  let unread = Buffer.alloc(0);
  stream.on("close", () => Object.assign(tally, { ended: true }));
  stream.on("data", (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= PREFIX_BYTES && unread.length >= PREFIX_BYTES + unread.readUInt32BE(1)) {
      const end = PREFIX_BYTES + unread.readUInt32BE(1);
      tally.changes += repeated(unread.subarray(PREFIX_BYTES, end), watch.output.field.changes.number).length;
      unread = unread.subarray(end);
    }
  });
  await once(stream.end(frame(watch.input, { namespace, kinds })), "data");
  return tally;
}

let [tallies, lines]: [Tally[] | undefined, number] = [undefined, 0];
for await (const line of createInterface(process.stdin)) {
  const order: Order = JSON.parse(line);
  tallies ??= await Promise.all(order.watchers.map((kinds) => open(order, kinds)));
  console.log(`${++lines} ${JSON.stringify(tallies)}`);
}
