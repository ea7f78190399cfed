import type { Context } from "../../api/context.js";
import { EVERYONE, implement, READERS, type Rpc } from "../../api/service.js";
import { AuditService } from "../../gen/caproute/v1/audit_pb.js";
import { changeStreams } from "../watch/stream.js";
import { countDecisions } from "./counting.js";
import { getDrift } from "./drift.js";
import { listDecisions } from "./listing.js";
import { getOverview } from "./overview.js";
import { countPreferredGrants } from "./preferred-grants.js";
import { previewChange } from "./preview.js";

export function auditService(context: Context): Rpc[] {
  return implement(AuditService, {
    listDecisions: { roles: READERS, handle: (request, call) => listDecisions(context, call, request) },
    countDecisions: { roles: READERS, handle: (request, call) => countDecisions(context, call, request) },
    getOverview: { roles: READERS, handle: (request, call) => getOverview(context, call, request) },
    countPreferredGrants: { roles: READERS, handle: (_, call) => countPreferredGrants(context, call) },
    getDrift: { roles: READERS, handle: (request, call) => getDrift(context, call, request) },
    watch: { roles: EVERYONE, handle: changeStreams(context) },
    previewChange: { roles: READERS, handle: (request, call) => previewChange(context, call, request) },
  });
}
