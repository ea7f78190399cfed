import { EntitySchema } from "@mikro-orm/core";
import type {
  ChargeRow,
  ExecutorRow,
  PreferenceRow,
  QuotaRow,
  RuleRow,
  SettingRow,
  SplitRow,
} from "../../core/fleet/rows/policy.js";
import { amount, counter, flag, inNamespace, json, optional, orderedText, primary, text, time } from "./columns.js";
import type { Stored } from "./namespaces.js";

export const SettingEntity = new EntitySchema<Stored<SettingRow>>({
  name: "Setting",
  properties: { namespace: inNamespace(), name: primary(text()), value: text() },
});

export const RuleEntity = new EntitySchema<Stored<RuleRow>>({
  name: "Rule",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    effect: text(),
    principals: json(),
    capabilities: json(),
    groups: json(),
  },
});

export const ExecutorEntity = new EntitySchema<Stored<ExecutorRow>>({
  name: "Executor",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    remote: flag(),
    credentials: json(),
    settingsUrl: text(),
  },
});

export const QuotaEntity = new EntitySchema<Stored<QuotaRow>>({
  name: "Quota",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    principals: json(),
    capabilities: json(),
    groups: json(),
    per: optional(text()),
    label: optional(text()),
    unit: optional(text()),
    defaultCost: optional(amount()),
    limit: amount(),
    window: optional(counter()),
  },
});

/** It has no foreign key, whose check would add to every grant that a quota counts. */
export const ChargeEntity = new EntitySchema<Stored<ChargeRow>>({
  name: "Charge",
  properties: {
    namespace: primary(text()),
    id: primary(orderedText()),
    meter: text(),
    key: text(),
    millionths: amount(),
    createTime: time(),
    expireTime: time(),
    window: counter(),
    tokenId: optional(text()),
  },
});

export const PreferenceEntity = new EntitySchema<Stored<PreferenceRow>>({
  name: "Preference",
  properties: {
    namespace: inNamespace(),
    name: primary(text()),
    principals: json(),
    capabilities: json(),
    tiers: json(),
  },
});

export const SplitEntity = new EntitySchema<Stored<SplitRow>>({
  name: "Split",
  properties: { namespace: inNamespace(), preference: primary(text()), count: counter() },
});
