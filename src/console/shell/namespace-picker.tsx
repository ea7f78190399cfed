import type { JSX } from "preact";
import { go } from "../data/place.js";
import { useSession } from "../data/session.js";
import { useQuery } from "../data/use-query.js";
import { SelectField } from "../ui/field.js";

export function NamespacePicker({ section }: { section: string | undefined }): JSX.Element {
  const { api, namespace, principal } = useSession();
  const list = useQuery((call) => api.admin.listNamespaces({ pageSize: 1_000 }, call), [principal], {
    everyMs: 30_000,
  });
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
