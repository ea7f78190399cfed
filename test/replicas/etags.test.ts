import { Code, ConnectError } from "@connectrpc/connect";
import { expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import type { Fleet } from "../support/fleet.js";
import { SPECIMENS } from "../support/resources.js";
import { onEachDeployment } from "./deployment.js";

const ADMINS = 8;

/** Has several admins write at once, each its own text, through both replicas. Returns the one text that was taken. */
async function race(pair: [Fleet, Fleet], loss: Code, write: (fleet: Fleet, text: string) => Promise<unknown>) {
  const texts = Array.from({ length: ADMINS }, (_, at) => `${Code[loss].toLowerCase()}-${at}`);
  const results = await Promise.allSettled(texts.map((text, at) => write(pair[at % 2 ? 0 : 1], text)));
  const codes = results.flatMap((result) =>
    result.status === "rejected" ? ConnectError.from(result.reason).code : [],
  );
  expect(codes).toEqual(Array(ADMINS - 1).fill(loss));
  return texts[results.findIndex(({ status }) => status === "fulfilled")];
}

onEachDeployment(({ pair }) => {
  test("of the admins who create or save one resource at once, exactly one succeeds", async () => {
    const [a, b] = await pair();
    for (const it of SPECIMENS) {
      const created = await race([a, b], Code.AlreadyExists, (via, text) => it.put(via, text, { createOnly: true }));
      const { text, etag } = await it.get(a);
      expect(text, it.kind).toBe(created);
      const saved = await race([a, b], Code.Aborted, (via, text) => it.put(via, text, { etag }));
      expect((await it.get(a)).text, it.kind).toBe(saved);
      expect(await it.get(b)).toEqual(await it.get(a));
    }
  });

  test("of the fleet files and updates that have one etag, exactly one succeeds", async () => {
    const [a, b] = await pair();
    const { workload } = await a.catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Sync" } });
    const { workloadId, etag } = workload ?? {};
    const saved = await race([a, b], Code.Aborted, (via, description) =>
      via === a
        ? a.catalog.updateWorkload({ workload: { workloadId, etag, description } })
        : b.admin.applyFleet({ workloads: [{ flow: Flow.JOB, name: "Sync", etag, description }] }),
    );
    expect((await b.catalog.getWorkload({ workloadId })).workload?.description).toBe(saved);
  });
});
