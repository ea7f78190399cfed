import type { EntitySchema } from "@mikro-orm/core";
import { TURN_ENTITIES } from "../turn/entities.js";
import { ApprovalEntity } from "./approvals/entities.js";
import { DecisionEntity, SeenRouteEntity } from "./audit/entities.js";
import { AgentChoiceEntity, WorkflowEntity, WorkloadEntity } from "./catalog/entities.js";
import { PayloadEntity } from "./tasks/payload.js";
import { TokenEntity } from "./tokens/entities.js";
import { ConnectionEntity, SeenEventEntity } from "./triggers/connections/entities.js";
import { DeliveryEntity, ScheduleEntity, SubscriptionEntity } from "./triggers/entities.js";
import { EventTypeEntity } from "./triggers/events/event-type.js";
import { KeptInputEntity } from "./triggers/intake/kept-input.js";

/** The whole schema. The migrations must produce exactly this. */
export const ENTITIES: EntitySchema[] = [
  ...TURN_ENTITIES,
  PayloadEntity,
  ScheduleEntity,
  SubscriptionEntity,
  ConnectionEntity,
  SeenEventEntity,
  ApprovalEntity,
  DeliveryEntity,
  KeptInputEntity,
  WorkloadEntity,
  WorkflowEntity,
  EventTypeEntity,
  AgentChoiceEntity,
  DecisionEntity,
  SeenRouteEntity,
  TokenEntity,
];
