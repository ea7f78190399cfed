import type { Context } from "../../api/context.js";
import { idOf } from "../../api/fields.js";
import type { Call } from "../../api/service.js";
import { rememberedTask } from "../../core/commands/tasks.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import type { RunWorkloadRequest } from "../../gen/caproute/v1/catalog_pb.js";
import { dispatchTask } from "../../scheduling/tasks/dispatch.js";
import { WorkloadEntity } from "../../store/entities/catalog.js";
import { workloadNotFound } from "./workload.js";

/** Stands for the requirement of a workload that is gone. A repeat is not compared by it, and no task is made with it. */
const UNKNOWN = "job:unknown";

/** A repeat gets the first call's task, whatever has become of the workload. */
export async function runWorkload(context: Context, request: RunWorkloadRequest, call: Call): Promise<TaskRow> {
  const { namespace } = call;
  const workloadId = idOf(request.workloadId, "workload_id");
  const workload = await context.database.for(call).em().findOne(WorkloadEntity, { namespace, id: workloadId });
  const fields = { ...request, workloadId, requiredCapabilities: [workload?.requirement ?? UNKNOWN] };
  return dispatchTask(context, fields, call, ({ draft }, { requestKey }) => {
    if (!workload && rememberedTask(draft, requestKey)?.terms.workloadId !== workloadId)
      throw workloadNotFound(workloadId);
  });
}
