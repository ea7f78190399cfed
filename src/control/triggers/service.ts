import type { Context } from "../../api/context.js";
import { implement, type Rpc } from "../../api/service.js";
import { TriggerService } from "../../gen/caproute/v1/trigger_pb.js";
import { connectionHandlers } from "./connections/connections.js";
import { deliveryHandlers } from "./deliveries.js";
import { eventTypeHandlers } from "./events/handlers.js";
import { scheduleHandlers } from "./schedules/schedules.js";
import { subscriptionHandlers } from "./subscriptions/subscriptions.js";

export function triggerService(context: Context): Rpc[] {
  return implement(TriggerService, {
    ...scheduleHandlers(context),
    ...subscriptionHandlers(context),
    ...connectionHandlers(context),
    ...eventTypeHandlers(context),
    ...deliveryHandlers(context),
  });
}
