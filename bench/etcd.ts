import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { startChild } from "../test/support/child.js";
import { freePort } from "../test/support/ports.js";
import { findProgram } from "../test/support/programs.js";
import { scratchDirectory } from "../test/support/scratch.js";
import type { Contestant, Defer } from "./contestant.js";
import { channelTo } from "./contestants.js";
import { frameOf, type Method } from "./grpc-channel.js";
import { seek } from "./wire.js";
import { CALLERS } from "./workload.js";

const parent = { typeName: "etcdserverpb.Lease" };
const GRANT: Method = { parent, name: "LeaseGrant" };
const REVOKE: Method = { parent, name: "LeaseRevoke" };
const GRANTED_ID_FIELD = 2;
const TTL_SECONDS = 60;

/** Both requests have one field that matters, their first: the TTL of a grant, the id of a revocation. */
function requestOf(value: number | bigint | string): Buffer {
  return frameOf(new BinaryWriter().tag(1, WireType.Varint).int64(value).finish());
}

/** A one-member etcd with its default durability, or nothing if etcd is not on PATH. */
export async function etcdLeases(defer: Defer): Promise<Contestant | undefined> {
  const program = findProgram("etcd");
  if (program === undefined) return undefined;
  const version = /\d[\d.]+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" }))?.[0];
  const directory = scratchDirectory();
  defer(() => rmSync(directory, { recursive: true, force: true }));
  const port = await freePort();
  const clientUrl = `http://127.0.0.1:${port}`;
  const peerUrl = `http://127.0.0.1:${await freePort()}`;
  const flags = [
    `--data-dir=${directory}`,
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
  // An empty environment, so that the user's ETCD_* settings cannot join it to a real cluster.
  const child = startChild(program, flags, { env: {} });
  defer(() => child.kill());
  await child.waitFor(/ready to serve client requests/, "stderr");
  const channel = channelTo(port, defer);
  const grant = requestOf(TTL_SECONDS);
  async function cycle(): Promise<number> {
    const id = seek(await channel.call(GRANT, grant), GRANTED_ID_FIELD)?.int64();
    if (id === undefined) return 0;
    await channel.call(REVOKE, requestOf(id));
    return 1;
  }
  return { name: `etcd ${version}, grant and revoke`, callers: CALLERS, cycle };
}
