import { slugOf } from "../../../core/slug.js";
import { Flow } from "../../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../../sdk/pages.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";

/** The slug that the server would make from a name, with its suffix on a clash. Until `checked`, it may be taken. */
export function useFreeSlug(flow: Flow, name: string): { slug: string; checked: boolean } {
  const { api } = useSession();
  const base = flow === Flow.ACTION ? undefined : slugOf(name);
  const { data, pending } = useQuery(
    async (call) => {
      if (base === undefined) return [];
      const { workloads } = await readPages(
        (paging) => api.catalog.listWorkloads({ flow, query: `:${base}`, ...paging }, call),
        (page) => page.workloads,
      );
      return workloads.map(({ slug }) => slug);
    },
    [flow, base],
    { delayMs: 120 },
  );
  const taken = new Set(data);
  return { slug: slugOf(name, (slug) => taken.has(slug)) ?? "", checked: !pending && data !== undefined };
}
