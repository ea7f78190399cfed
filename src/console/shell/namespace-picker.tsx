import type { JSX } from "preact";
import { AdminService } from "../../gen/caproute/v1/admin_pb.js";
import { readPages } from "../../sdk/pages.js";
import { go } from "../data/place.js";
import { useSession } from "../data/session.js";
import { useReads } from "../data/use-read.js";
import { SelectField } from "../ui/field.js";

export function NamespacePicker({ section }: { section: string | undefined }): JSX.Element {
  const { namespace } = useSession();
  const list = useReads([AdminService.method.listNamespaces], "all", (api, call) =>
    readPages(
      (paging) => api.admin.listNamespaces(paging, call),
      (page) => page.namespaces,
    ),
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
