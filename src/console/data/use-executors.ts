import { CatalogService, type ListExecutorsResponse } from "../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../sdk/pages.js";
import { type Read, useReads } from "./use-read.js";

/** Every executor, for a form to offer. */
export function useExecutors(): Read<ListExecutorsResponse> {
  return useReads([CatalogService.method.listExecutors], "all", (api, call) =>
    readPages(
      (paging) => api.catalog.listExecutors(paging, call),
      (page) => page.executors,
    ),
  );
}
