import type { Context } from "../../api/context.js";
import { namedResourceHandlers } from "../../api/resource/handlers.js";
import { implement, type Rpc } from "../../api/service.js";
import { PolicyService } from "../../gen/caproute/v1/policy_pb.js";
import { preferences } from "./preference.js";
import { quotas } from "./quota.js";
import { rules } from "./rule.js";

export function policyService(context: Context): Rpc[] {
  return implement(PolicyService, {
    ...namedResourceHandlers(context, rules),
    ...namedResourceHandlers(context, quotas),
    ...namedResourceHandlers(context, preferences),
  });
}
