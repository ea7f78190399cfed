import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "last_lease" ("namespace" text not null, "agent" text not null, "fencing_token" bigint not null, constraint "last_lease_pkey" primary key ("namespace", "agent"))',
    );
    this.addSql(
      'alter table "last_lease" add constraint "last_lease_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'create table "last_lease_mark" ("namespace" text not null, "lease_id" text collate "C" not null, constraint "last_lease_mark_pkey" primary key ("namespace"))',
    );
    this.addSql(
      'alter table "last_lease_mark" add constraint "last_lease_mark_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(`insert into last_lease_mark select name, id from namespace,
      lateral (select id from lease where namespace = name order by id desc limit 1) latest`);
    this.addSql('alter table "lease" add column "end_code" text null');
    // One pass, which writes neither live leases nor plainly released ones. Whole texts come before patterns, because
    // an agent's name can read like any part of one.
    this.addSql(`update lease set end_code = case
        when end_reason = 'its task succeeded' then 'TASK_SUCCEEDED'
        when end_reason = 'its task failed' then 'TASK_FAILED'
        when end_reason = 'its attempt failed' then 'ATTEMPT_FAILED'
        when end_reason = 'it was not renewed in time' then 'NOT_RENEWED'
        when state = 'EXPIRED' then 'TIMED_OUT'
        when end_reason = 'its call was cancelled before the grant reached it' then 'CALL_CANCELLED'
        when end_reason = 'the replica that held its call died before the grant reached it' then 'REPLICA_DIED'
        when end_reason = 'its token was revoked' then 'TOKEN_REVOKED'
        when end_reason = agent || ' declined the assignment' then 'DECLINED'
        when end_reason = 'the stream of ' || agent || ' closed before the assignment was sent' then 'UNSENT'
        when end_reason = agent || ' went offline' then 'AGENT_OFFLINE'
        when end_reason = agent || ' restarted' then 'AGENT_RESTARTED'
        when end_reason = agent || ' was handed over to its code, and is offline' then 'AGENT_TRANSFERRED'
        when end_reason = 'agent ' || agent || ' was deleted' then 'AGENT_DELETED'
        when end_reason like 'its task was cancelled by %' then 'TASK_CANCELLED'
        when end_reason like 'lease %, from which it was delegated, ended as %' then 'PARENT_ENDED'
        when end_reason like '% is no longer authorized to use %' then 'AUTHORITY_LOST'
      end
      where end_reason is not null`);
  }
}

export const migration = { name: "0010-stored-state-4c1e8a56", class: SchemaChange };
