import type { EntitySchema } from "@mikro-orm/core";
import type { Table } from "../../core/fleet/rows/tables.js";
import {
  AgentCapabilityEntity,
  AgentEntity,
  GroupSwitchEntity,
  HeartbeatEntity,
  LastLeaseEntity,
  LastLeaseMarkEntity,
  ScorecardEntity,
  StreamsEntity,
} from "./agents.js";
import { ChangeLogEntity, NamespaceEntity } from "./namespaces.js";
import {
  ChargeEntity,
  ExecutorEntity,
  PreferenceEntity,
  QuotaEntity,
  RuleEntity,
  SettingEntity,
  SplitEntity,
} from "./policy.js";
import { OutageEntity, ReplicaEntity } from "./replicas.js";
import { LeaseEntity, TaskEntity, WaiterEntity } from "./work.js";

/** Where each table of the fleet is stored. */
export const FLEET_ENTITIES: Record<Table, EntitySchema> = {
  setting: SettingEntity,
  rule: RuleEntity,
  executor: ExecutorEntity,
  quota: QuotaEntity,
  preference: PreferenceEntity,
  split: SplitEntity,
  charge: ChargeEntity,
  groupSwitch: GroupSwitchEntity,
  agent: AgentEntity,
  lastLease: LastLeaseEntity,
  streams: StreamsEntity,
  scorecard: ScorecardEntity,
  lease: LeaseEntity,
  waiter: WaiterEntity,
  task: TaskEntity,
};

export const TURN_ENTITIES: EntitySchema[] = [
  NamespaceEntity,
  ChangeLogEntity,
  ReplicaEntity,
  OutageEntity,
  HeartbeatEntity,
  AgentCapabilityEntity,
  LastLeaseMarkEntity,
  ...Object.values(FLEET_ENTITIES),
];
