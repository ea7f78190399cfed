import { AdminService } from "../gen/caproute/v1/admin_pb.js";
import { AgentService } from "../gen/caproute/v1/agent_pb.js";
import { ApprovalService } from "../gen/caproute/v1/approval_pb.js";
import { AuditService } from "../gen/caproute/v1/audit_pb.js";
import { CatalogService } from "../gen/caproute/v1/catalog_pb.js";
import { PolicyService } from "../gen/caproute/v1/policy_pb.js";
import { RoutingService } from "../gen/caproute/v1/routing_pb.js";
import { TaskService } from "../gen/caproute/v1/task_pb.js";
import { TokenService } from "../gen/caproute/v1/token_pb.js";
import { TriggerService } from "../gen/caproute/v1/trigger_pb.js";

/** Every service, by the name under which each client offers it. */
export const SERVICES = {
  admin: AdminService,
  agents: AgentService,
  routing: RoutingService,
  catalog: CatalogService,
  tasks: TaskService,
  policy: PolicyService,
  audit: AuditService,
  tokens: TokenService,
  triggers: TriggerService,
  approvals: ApprovalService,
};
