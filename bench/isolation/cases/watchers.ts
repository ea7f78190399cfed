import { ok } from "node:assert";
import { once } from "node:events";
import { connect, constants } from "node:http2";
import { AuditService } from "../../../src/gen/caproute/v1/audit_pb.js";
import { Role } from "../../../src/gen/caproute/v1/token_pb.js";
import { frame, pathOf } from "../../grpc-channel.js";
import { whole } from "../../report.js";
import { type Case, listOf, longTexts } from "../case.js";

const { watch } = AuditService.method;
const PER_CONNECTION = 50;

export const deafWatchers: Case = {
  size: 2_000,
  unit: "watchers",
  async prepare(stage, size) {
    const { token } = await stage.clients.tokens.createToken({ role: Role.VIEWER, principal: "user:deaf" });
    const { cursor: after } = await stage.clients.agents.listAgents({});
    const capabilities = longTexts(100, 200, "job:long");
    await stage.clients.admin.applyFleet({ agents: listOf(200, (n) => ({ name: `wide-${n}`, capabilities })) });
    const request = frame(watch.input, { after });
    const headers = { ":method": "POST", ":path": pathOf(watch), "content-type": "application/grpc", te: "trailers" };

    /** Answers, for each stream, whether it was cut off. One that was refused may end with a status that is never read. */
    async function open(count: number): Promise<boolean[]> {
      const session = connect(`http://127.0.0.1:${stage.server.grpcPort}`, { maxSessionMemory: 1_000 });
      await once(session, "connect");
      session.on("error", () => {});
      const ends = listOf(count, () => {
        const stream = session.request({ authorization: `Bearer ${token}`, ...headers }).end(request);
        return new Promise<boolean>((resolve) => {
          const ended = (): void => resolve(stream.rstCode === constants.NGHTTP2_ENHANCE_YOUR_CALM);
          for (const event of ["error", "close", "trailers"]) stream.on(event, ended);
          stream.on("response", (response) => response["grpc-status"] && ended());
        });
      });
      return Promise.all(ends).finally(() => session.destroy());
    }

    return async () => {
      const counts = listOf(Math.ceil(size / PER_CONNECTION), (n) =>
        Math.min(PER_CONNECTION, size - n * PER_CONNECTION),
      );
      const cutOff = (await Promise.all(counts.map(open))).flat().filter(Boolean).length;
      ok(cutOff > 0, "no watcher was cut off");
      return `${whole(cutOff)} cut off, and ${whole(size - cutOff)} refused`;
    };
  },
};
