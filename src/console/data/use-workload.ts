import type { Workload } from "../../gen/caproute/v1/catalog_pb.js";
import type { Problem } from "./api.js";
import { useSession } from "./session.js";
import { useQuery } from "./use-query.js";

/** The workload with this id, once it has loaded. An empty id names none. */
export function useWorkload(workloadId: string): { workload: Workload | undefined; problem: Problem | undefined } {
  const { api } = useSession();
  const { data, problem, pending } = useQuery(
    async (call) => (workloadId ? (await api.catalog.getWorkload({ workloadId }, call)).workload : undefined),
    [workloadId],
  );
  return { workload: pending ? undefined : data, problem };
}
