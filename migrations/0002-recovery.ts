import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "agent_streams" ("namespace" text not null, "agent" text not null, "open" jsonb not null, "sent_through" bigint not null, constraint "agent_streams_pkey" primary key ("namespace", "agent"))',
    );
    this.addSql(
      'create table "scorecard" ("namespace" text not null, "id" text not null, "agent" text not null, "group" text not null, "patterns" jsonb not null, "caller" text null, "results" jsonb not null, "failure_time" timestamptz not null, "streak_time" timestamptz not null, "outage_time" timestamptz not null, "pauses" int not null, "ejection" jsonb null, "end_reason" text null, constraint "scorecard_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'alter table "agent_streams" add constraint "agent_streams_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "scorecard" add constraint "scorecard_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "agent" add column "stuck_handlers" int not null default 0, add column "stream_closed" boolean not null default false',
    );
    this.addSql('alter table "lease" add column "result" text null');
    this.addSql(
      'alter table "task" add column "request_hash" text null, add column "backoff" jsonb null, add column "start_time" timestamptz null, add column "ready_time" timestamptz null, add column "retry_of" text null, add column "retried_by" text null',
    );
    this.addSql('create index "task_request_hash" on "task" ("request_hash") where "request_hash" is not null');
    this.addSql('alter table "waiter" add column "start_time" timestamptz null, add column "deadlock" text null');

    const live = { lease: "active_agent_id is not null", waiter: "true", task: "end_time is null" };
    for (const [table, isLive] of Object.entries(live)) {
      // Ejections go by a route's caller.
      this.addSql(`update ${table} set route = route || jsonb_build_object('caller', terms->'owner')
        where ${isLive} and terms->>'owner' <> route->>'principal'`);
      // A task's owner finds its tree by the hops of each chain, in the history too.
      this.addSql(`update ${table} work set route = jsonb_set(route, '{chain}', (
          select jsonb_agg(hop || jsonb_strip_nulls(jsonb_build_object('taskOwner', above.terms->'owner')) order by place)
          from jsonb_array_elements(work.route->'chain') with ordinality as hops(hop, place)
          left join task above on above.namespace = work.namespace and above.id = hop->>'taskId'))
        where ${table === "task" ? "true" : isLive} and route->'chain'->0 is not null`);
    }
  }
}

export const migration = { name: "0002-recovery-f592e682", class: SchemaChange };
