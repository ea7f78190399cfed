import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "change_log" ("namespace" text not null, "revision" bigint not null, "turn_id" text not null, "previous_turn_id" text not null, "create_time" timestamptz not null, "changes" text not null, constraint "change_log_pkey" primary key ("namespace", "revision"))',
    );
    this.addSql(
      'create table "decision" ("namespace" text not null, "id" text collate "C" not null, "kind" text not null, "create_time" timestamptz not null, "last_time" timestamptz not null, "count" int not null, "actor" text not null, "outcome" text null, "retryable" boolean not null, "route" jsonb null, "reason" text not null, "task_id" text null, "traceparent" text null, "change" jsonb null, constraint "decision_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('create index "decision_change" on "decision" ("namespace", "id") where "kind" = \'CHANGE\'');
    this.addSql(
      'create table "delivery" ("namespace" text not null, "id" text collate "C" not null, "trigger_id" text not null, "creator" text not null, "outcome" text not null, "task_id" text null, "error" text null, "schedule_time" timestamptz null, "event_id" text null, "event_type" text null, "create_time" timestamptz not null, constraint "delivery_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('create index "delivery_trigger" on "delivery" ("trigger_id", "id")');
    this.addSql(
      'create table "namespace" ("name" text not null, "revision" bigint not null, "turn_id" text not null, "sequence" bigint not null, "alive_time" timestamptz not null, "due_time" timestamptz null, "heartbeat_due_time" timestamptz null, constraint "namespace_pkey" primary key ("name"))',
    );
    this.addSql(
      'create table "heartbeat" ("namespace" text not null, "agent" text not null, "expire_time" timestamptz not null, "graced" boolean not null, constraint "heartbeat_pkey" primary key ("namespace", "agent"))',
    );
    this.addSql(
      'create table "group_switch" ("namespace" text not null, "name" text not null, "disabled" boolean not null, "draining" boolean not null, constraint "group_switch_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "executor" ("namespace" text not null, "name" text not null, "remote" boolean not null, "credentials" jsonb not null, "settings_url" text not null, constraint "executor_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "event_type" ("namespace" text not null, "name" text collate "C" not null, "description" text not null, "sample" text not null, constraint "event_type_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "connection" ("namespace" text not null, "name" text collate "C" not null, "id" text not null, "provider" text not null, "secret" text null, "allowed_principals" jsonb not null, "requester" text null, "request_reason" text not null, "create_time" timestamptz not null, constraint "connection_pkey" primary key ("namespace", "name"))',
    );
    this.addSql('alter table "connection" add constraint "connection_id" unique ("id")');
    this.addSql(
      'create table "approval" ("namespace" text not null, "id" text collate "C" not null, "state" text not null, "tool" text not null, "arguments" text not null, "requester" text not null, "token_id" text not null, "summary" jsonb not null, "next_times" jsonb not null, "create_time" timestamptz not null, "expire_time" timestamptz not null, "end_time" timestamptz not null, "decider" text null, "decide_time" timestamptz null, "comment" text not null, "result" text null, "error" text null, "live_test" jsonb null, constraint "approval_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('create index "approval_state" on "approval" ("state", "end_time")');
    this.addSql('create index "approval_token" on "approval" ("token_id")');
    this.addSql(
      'create table "agent_choice" ("namespace" text not null, "principal" text not null, "group" text not null, constraint "agent_choice_pkey" primary key ("namespace", "principal"))',
    );
    this.addSql(
      'create table "agent" ("id" text generated always as (((namespace || \'/\'::text) || name)) stored not null, "namespace" text not null, "name" text not null, "group" text not null, "description" text not null, "version" text not null, "endpoint" text not null, "capacity" int not null, "accepts_tasks" boolean not null, "credentials" jsonb not null, "source" text not null, "registration_id" text null, "process_id" text null, "heartbeat_ttl" int null, "offline_time" timestamptz null, "down_capabilities" jsonb not null, "self_draining" boolean not null, "disabled" boolean not null, "draining" boolean not null, constraint "agent_pkey" primary key ("id"))',
    );
    this.addSql('alter table "agent" add constraint "agent_namespace_name_unique" unique ("namespace", "name")');
    this.addSql(
      'create table "lease" ("namespace" text not null, "id" text collate "C" not null, "state" text not null, "agent" text not null, "active_agent_id" text generated always as (CASE WHEN (state = \'ACTIVE\'::text) THEN ((namespace || \'/\'::text) || agent) ELSE NULL::text END) stored null, "group" text not null, "slot" int not null, "fencing_token" bigint not null, "route" jsonb not null, "terms" jsonb not null, "matched" jsonb not null, "reason" text not null, "endpoint" text not null, "ttl" int not null, "create_time" timestamptz not null, "expire_time" timestamptz not null, "end_time" timestamptz null, "end_reason" text null, "graced" boolean not null, "request_key" text null, "call_id" text null, "awaited_by" jsonb null, constraint "lease_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'create unique index "lease_active_slot" on "lease" ("active_agent_id", "slot") where "active_agent_id" is not null',
    );
    this.addSql('create index "lease_request_key" on "lease" ("request_key") where "request_key" is not null');
    this.addSql(
      'create table "agent_capability" ("agent_id" text not null, "capability" text not null, constraint "agent_capability_pkey" primary key ("agent_id", "capability"))',
    );
    this.addSql(
      'create table "replica" ("id" text not null, "seen_time" timestamptz not null, constraint "replica_pkey" primary key ("id"))',
    );
    this.addSql(
      'create table "rule" ("namespace" text not null, "name" text not null, "effect" text not null, "principals" jsonb not null, "capabilities" jsonb not null, "groups" jsonb not null, constraint "rule_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "schedule" ("namespace" text not null, "id" text collate "C" not null, "requirements" jsonb not null, "workload_id" text null, "pin" text null, "principal" text not null, "description" text not null, "paused" boolean not null, "creator" text not null, "token_id" text null, "request_key" text null, "create_time" timestamptz not null, "cron" text not null, "time_zone" text not null, "start_time" timestamptz null, "end_time" timestamptz null, "input" text not null, "allow_overlap" boolean not null, "next_time" timestamptz null, "last_task_id" text null, constraint "schedule_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('create index "schedule_next_time" on "schedule" ("next_time")');
    this.addSql('alter table "schedule" add constraint "schedule_request_key" unique ("request_key")');
    this.addSql(
      'create table "seen_event" ("namespace" text not null, "id" text collate "C" not null, "mark" text not null, "create_time" timestamptz not null, constraint "seen_event_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('alter table "seen_event" add constraint "seen_event_mark" unique ("mark")');
    this.addSql(
      'create table "seen_route" ("namespace" text not null, "id" text not null, "route" jsonb not null, "routable" boolean not null, "seen_time" timestamptz not null, constraint "seen_route_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'create table "setting" ("namespace" text not null, "name" text not null, "value" text not null, constraint "setting_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "subscription" ("namespace" text not null, "id" text collate "C" not null, "requirements" jsonb not null, "workload_id" text null, "pin" text null, "principal" text not null, "description" text not null, "paused" boolean not null, "creator" text not null, "token_id" text null, "request_key" text null, "create_time" timestamptz not null, "connection_id" text not null, "event_type" text not null, "filter" jsonb not null, "input_mapping" jsonb not null, constraint "subscription_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('create index "subscription_connection" on "subscription" ("connection_id")');
    this.addSql('alter table "subscription" add constraint "subscription_request_key" unique ("request_key")');
    this.addSql(
      'create table "task" ("namespace" text not null, "id" text collate "C" not null, "state" text not null, "arrival" bigint not null, "root_id" text not null, "request_key" text null, "route" jsonb not null, "terms" jsonb not null, "ttl" int not null, "max_wait" int not null, "wait_for_agent" boolean not null, "max_attempts" int not null, "attempts" jsonb not null, "outcome" text not null, "retryable" boolean not null, "lease_id" text null, "agent" text null, "group" text null, "matched" jsonb not null, "reason" text not null, "error" text null, "create_time" timestamptz not null, "end_time" timestamptz null, constraint "task_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('create index "task_root" on "task" ("root_id")');
    this.addSql('create index "task_live" on "task" ("namespace", "id") where "end_time" is null');
    this.addSql('create index "task_request_key" on "task" ("request_key") where "request_key" is not null');
    this.addSql(
      'create table "task_payload" ("namespace" text not null, "id" text collate "C" not null, "input" text not null, "output" text null, constraint "task_payload_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'create table "token" ("namespace" text not null, "id" text collate "C" not null, "hash" text not null, "role" text not null, "principal" text not null, "act_as" jsonb not null, "max_priority" int null, "max_leases" int null, "builder" boolean not null, "description" text not null, "creator" text not null, "create_time" timestamptz not null, "expire_time" timestamptz null, "revoke_time" timestamptz null, constraint "token_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('alter table "token" add constraint "token_hash_unique" unique ("hash")');
    this.addSql('alter table "token" add constraint "token_id_unique" unique ("id")');
    this.addSql(
      'create table "waiter" ("namespace" text not null, "id" text not null, "arrival" bigint not null, "route" jsonb not null, "terms" jsonb not null, "ttl" int not null, "create_time" timestamptz not null, "expire_time" timestamptz not null, "calls" jsonb not null, constraint "waiter_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'create table "workflow" ("namespace" text not null, "name" text not null, "locked_agent" text not null, constraint "workflow_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "workload" ("namespace" text not null, "id" text collate "C" not null, "flow" text not null, "name" text not null, "slug" text null, "description" text not null, "requirement" text collate "C" not null, constraint "workload_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'alter table "workload" add constraint "workload_namespace_requirement_unique" unique ("namespace", "requirement")',
    );
    this.addSql(
      'alter table "heartbeat" add constraint "heartbeat_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "group_switch" add constraint "group_switch_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "executor" add constraint "executor_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "event_type" add constraint "event_type_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "connection" add constraint "connection_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "approval" add constraint "approval_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "agent_choice" add constraint "agent_choice_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "agent" add constraint "agent_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update no action on delete cascade',
    );
    this.addSql(
      'alter table "lease" add constraint "lease_active_agent_id_foreign" foreign key ("active_agent_id") references "agent" ("id") on update no action on delete no action',
    );
    this.addSql(
      'alter table "agent_capability" add constraint "agent_capability_agent_id_foreign" foreign key ("agent_id") references "agent" ("id") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "rule" add constraint "rule_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "schedule" add constraint "schedule_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "setting" add constraint "setting_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "subscription" add constraint "subscription_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "token" add constraint "token_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "waiter" add constraint "waiter_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "workflow" add constraint "workflow_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "workload" add constraint "workload_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
  }
}

export const migration = { name: "0001-initial-94d6d3ad", class: SchemaChange };
