import type { Context } from "../../api/context.js";
import { EVERYONE, implement, type Rpc } from "../../api/service.js";
import { CatalogService } from "../../gen/caproute/v1/catalog_pb.js";
import { executorHandlers } from "./executors.js";
import { selectionHandlers } from "./selection.js";
import { suggestCapabilities } from "./suggest.js";
import { workflowHandlers } from "./workflows.js";
import { workloadHandlers } from "./workloads.js";

export function catalogService(context: Context): Rpc[] {
  return implement(CatalogService, {
    ...workloadHandlers(context),
    ...executorHandlers(context),
    ...workflowHandlers(context),
    ...selectionHandlers(context),
    suggestCapabilities: {
      roles: EVERYONE,
      handle: (request, { namespace }) => suggestCapabilities(context, request, namespace),
    },
  });
}
