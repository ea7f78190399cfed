import type { Context } from "../../api/context.js";
import { namedResourceHandlers } from "../../api/resource/handlers.js";
import { EVERYONE, implement, type Rpc } from "../../api/service.js";
import { CatalogService } from "../../gen/caproute/v1/catalog_pb.js";
import { executors } from "./executors.js";
import { selectionHandlers } from "./selection.js";
import { suggestCapabilities } from "./suggest.js";
import { workflows } from "./workflows.js";
import { workloadHandlers } from "./workloads.js";

export function catalogService(context: Context): Rpc[] {
  return implement(CatalogService, {
    ...workloadHandlers(context),
    ...namedResourceHandlers(context, executors),
    ...namedResourceHandlers(context, workflows),
    ...selectionHandlers(context),
    suggestCapabilities: {
      roles: EVERYONE,
      handle: (request, { namespace }) => suggestCapabilities(context, request, namespace),
    },
  });
}
