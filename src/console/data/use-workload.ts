import { CatalogService, type Workload } from "../../gen/caproute/v1/catalog_pb.js";
import type { Problem } from "./api.js";
import { useRead } from "./use-read.js";

/** The workload with this id, once it has loaded. An empty id names none. */
export function useWorkload(workloadId: string): { workload: Workload | undefined; problem: Problem | undefined } {
  const { data, problem, pending } = useRead(
    CatalogService.method.getWorkload,
    workloadId ? { workloadId } : undefined,
  );
  return { workload: pending || (problem && !problem.lost) ? undefined : data?.workload, problem };
}
