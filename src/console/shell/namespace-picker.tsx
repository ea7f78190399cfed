import type { JSX } from "preact";
import { readPages } from "../../sdk/pages.js";
import { go } from "../data/place.js";
import { useSession } from "../data/session.js";
import { useQuery } from "../data/use-query.js";
import { SelectField } from "../ui/field.js";

export function NamespacePicker({ section }: { section: string | undefined }): JSX.Element {
  const { api, namespace, principal } = useSession();
  const list = useQuery(
    (call) =>
      readPages(
        (paging) => api.admin.listNamespaces(paging, call),
        (page) => page.namespaces,
      ),
    [principal],
    { everyMs: 30_000 },
  );
  const names = [...new Set([...(list.data?.namespaces ?? []).map(({ name }) => name), namespace])];
  return (
    <SelectField
      label="Namespace"
      value={namespace}
      options={names}
      onValue={(ns) => go(section ? [section] : [], { ns })}
    />
  );
}
