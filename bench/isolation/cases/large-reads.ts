import { ok } from "node:assert";
import { RoutingService } from "../../../src/gen/caproute/v1/routing_pb.js";
import { addAgents } from "../../contestants.js";
import { addHistory } from "../../history.js";
import { inParallel } from "../../in-parallel.js";
import { whole } from "../../report.js";
import { unlessRefused } from "../caller.js";
import { A_DAY, type Case, listOf, longTexts } from "../case.js";

const { batchLease, batchRelease, lease, listLeases } = RoutingService.method;

export const longHistory: Case = {
  size: 1_000_000,
  unit: "leases",
  async prepare(stage, size) {
    await addAgents(stage.clients, [0]);
    await addHistory(stage.databaseUrl, stage.clients, size);
    const list = (await stage.caller()).encode(listLeases, {});
    return async () => {
      const pages = (await Promise.all(listOf(200, () => unlessRefused(list())))).filter((page) => page !== undefined);
      ok(pages.length > 0, "every list was refused");
      ok(!pages.some(({ leases }) => leases.length > 0), "a new caller saw leases");
      return `${pages.length} of 200 lists answered`;
    };
  },
};

export const largeReplies: Case = {
  size: 1_000,
  unit: "requests",
  async prepare(stage, size) {
    const requiredCapabilities = longTexts(12, 255, "job:long");
    const agent = { name: "wide", capabilities: requiredCapabilities, capacity: size };
    await stage.clients.agents.putAgent({ agent });
    const caller = await stage.caller();
    const request = { requiredCapabilities, ttl: A_DAY };
    const leaseAll = caller.encode(batchLease, { requests: listOf(size, () => request) });
    async function requireBooked(known: number): Promise<void> {
      const booked = await stage.count("lease where agent = 'wide' and state = 'ACTIVE'");
      ok(booked === known, `${booked} leases are booked, and the caller knows of ${known}`);
    }
    return async () => {
      const granted = (await unlessRefused(leaseAll()))?.results ?? [];
      const ids = granted.flatMap(({ result }) => (result.case === "response" ? [result.value.leaseId] : []));
      const inBatch = ids.length;
      await requireBooked(inBatch);
      await inParallel(size - inBatch, 16, async () => ids.push((await caller.call(lease, request)).leaseId));
      const reply = await unlessRefused(caller.call(batchRelease, { requests: ids.map((leaseId) => ({ leaseId })) }));
      const released = reply?.results.filter(({ result }) => result.case === "response").length ?? 0;
      await requireBooked(size - released);
      return `batches granted ${whole(inBatch)} and released ${whole(released)}; none booked unknown`;
    };
  },
};
