import type { Context } from "../../api/context.js";
import { required } from "../../api/fields.js";
import { namedResourceHandlers, resourceHandlers } from "../../api/resource/handlers.js";
import { ADMINS, EVERYONE, implement, type Rpc, WORKERS } from "../../api/service.js";
import { CatalogService } from "../../gen/caproute/v1/catalog_pb.js";
import { madeMessage } from "../../scheduling/tasks/message.js";
import { executors } from "./executors.js";
import { runWorkload } from "./run-workload.js";
import { selectionHandlers } from "./selection.js";
import { suggestCapabilities } from "./suggest.js";
import { workflows } from "./workflows.js";
import { updateWorkload, workloadCreator } from "./workload-writes.js";
import { workloads } from "./workloads.js";

export function catalogService(context: Context): Rpc[] {
  const createWorkload = workloadCreator(context);
  return implement(CatalogService, {
    ...resourceHandlers(context, workloads),
    createWorkload: {
      roles: ADMINS,
      handle: (request, call) => createWorkload(required(request.workload, "workload"), call),
    },
    updateWorkload: {
      roles: ADMINS,
      handle: (request, call) => updateWorkload(context, required(request.workload, "workload"), call),
    },
    runWorkload: {
      roles: WORKERS,
      handle: async (request, call) => madeMessage(context, await runWorkload(context, request, call), call),
    },
    ...namedResourceHandlers(context, executors),
    ...namedResourceHandlers(context, workflows),
    ...selectionHandlers(context),
    suggestCapabilities: {
      roles: EVERYONE,
      handle: (request, call) => suggestCapabilities(context, request, call),
    },
  });
}
