import { slugOf } from "../../../core/slug.js";
import { CatalogService, type Flow } from "../../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../../sdk/pages.js";
import { useReads } from "../../data/use-read.js";

/** The slug that the server would make from a name, with its suffix on a clash. Undefined until that is known. */
export function useFreeSlug(flow: Flow, name: string): string | undefined {
  const base = slugOf(name);
  const { data, pending } = useReads(
    [CatalogService.method.listWorkloads],
    { flow, base },
    base === undefined
      ? undefined
      : (api, call) =>
          readPages(
            (paging) => api.catalog.listWorkloads({ flow, query: `:${base}`, ...paging }, call),
            (page) => page.workloads,
          ),
    { delayMs: 120, uncached: true },
  );
  const taken = new Set(data?.workloads.map(({ slug }) => slug));
  return data && !pending ? slugOf(name, (slug) => taken.has(slug)) : undefined;
}
