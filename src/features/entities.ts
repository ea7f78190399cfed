import type { EntitySchema } from "@mikro-orm/core";
import { TURN_ENTITIES } from "../turn/entities.js";
import { DecisionEntity, SeenRouteEntity } from "./audit/entities.js";
import { AgentChoiceEntity, WorkflowEntity, WorkloadEntity } from "./catalog/entities.js";
import { PayloadEntity } from "./tasks/payload.js";
import { TokenEntity } from "./tokens/entities.js";

/** The whole schema. The migrations must produce exactly this. */
export const ENTITIES: EntitySchema[] = [
  ...TURN_ENTITIES,
  PayloadEntity,
  WorkloadEntity,
  WorkflowEntity,
  AgentChoiceEntity,
  DecisionEntity,
  SeenRouteEntity,
  TokenEntity,
];
