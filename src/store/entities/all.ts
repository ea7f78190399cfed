import type { EntitySchema } from "@mikro-orm/core";
import { ApprovalEntity } from "./approvals.js";
import { BindingEntity } from "./bindings.js";
import { AgentChoiceEntity, WorkflowEntity, WorkloadEntity } from "./catalog.js";
import { ConnectionEntity, SeenEventEntity } from "./connections.js";
import { TURN_ENTITIES } from "./fleet.js";
import { PayloadEntity } from "./payloads.js";
import { DecisionEntity, SeenRouteEntity } from "./record.js";
import { CheckpointEntity, TaskEventsEntity } from "./task-events.js";
import { TokenEntity } from "./tokens.js";
import { TombstoneEntity } from "./tombstones.js";
import {
  DeliveryEntity,
  EventTypeEntity,
  KeptInputEntity,
  ScheduleEntity,
  ScheduleStatusEntity,
  SubscriptionEntity,
} from "./triggers.js";
import { WatchLogEntity } from "./watch-log.js";

/** The whole schema. The migrations must produce exactly this. */
export const ENTITIES: EntitySchema[] = [
  ...TURN_ENTITIES,
  PayloadEntity,
  TaskEventsEntity,
  CheckpointEntity,
  ScheduleEntity,
  ScheduleStatusEntity,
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
  BindingEntity,
  TombstoneEntity,
  WatchLogEntity,
];
