import type { ListExecutorsResponse } from "../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../sdk/pages.js";
import { useSession } from "./session.js";
import { type QueryState, useQuery } from "./use-query.js";

/** Every executor, for a form to offer. */
export function useExecutors(): QueryState<ListExecutorsResponse> {
  const { api } = useSession();
  return useQuery(
    (call) =>
      readPages(
        (paging) => api.catalog.listExecutors(paging, call),
        (page) => page.executors,
      ),
    [],
  );
}
