import type { Context } from "../../api/context.js";
import { cursorNow } from "../../api/cursor.js";
import { EVERYONE, implement, READERS, type Rpc } from "../../api/service.js";
import { AuditService } from "../../gen/caproute/v1/audit_pb.js";
import { countDecisions } from "./counting.js";
import { getDrift } from "./drift.js";
import { listDecisions } from "./listing.js";
import { previewChange } from "./preview.js";

export function auditService(context: Context): Rpc[] {
  return implement(AuditService, {
    listDecisions: { roles: READERS, handle: (request, call) => listDecisions(context, call, request) },
    countDecisions: { roles: READERS, handle: (request, call) => countDecisions(context, call, request) },
    getDrift: { roles: READERS, handle: (request, call) => getDrift(context, call, request) },
    watch: {
      roles: EVERYONE,
      async *handle(_request, call) {
        yield { cursor: await cursorNow(context, call) };
      },
    },
    previewChange: { roles: READERS, handle: (request, call) => previewChange(context, call, request) },
  });
}
