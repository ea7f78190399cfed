import { Migration } from "@mikro-orm/migrations";

/** A schedule's deliveries. Under the collation of the schedule's id, the index on `trigger_id` would go unused. */
const OWN = 'trigger_id = s.id collate "default" and namespace = s.namespace';

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'alter table "schedule" add column "terms" jsonb not null default \'{}\', add column "skips" int not null default 0, add column "failure" jsonb null, add column "success_time" timestamptz null',
    );
    this.addSql('alter table "subscription" add column "terms" jsonb not null default \'{}\'');

    // A task that is still live reports its end to its schedule. The label alone proves nothing: any caller can set it.
    this.addSql(`update task set terms = task.terms || jsonb_build_object('scheduleId', s.id) from schedule s
      where task.end_time is null and s.namespace = task.namespace and s.id = task.terms->'labels'->>'trigger'
        and (s.last_task_id = task.id or task.id = (
          select task_id from delivery where ${OWN} and id > task.id order by id limit 1))`);
    this.addSql(`update schedule s set skips = (
        select count(*) from delivery
        where ${OWN} and id > task.id and outcome = 'SKIPPED')
      from task where task.namespace = s.namespace and task.id = s.last_task_id and task.end_time is null`);
    // A hundred runs of each bound the time that this takes with a long history.
    this.addSql(`update schedule s set (success_time, failure) = (
      with runs as (
        select d.task_id, task.state, coalesce(task.end_time, d.create_time) as time, coalesce(d.error, task.error, '') as error
        from (select * from delivery where ${OWN} and outcome <> 'SKIPPED'
          order by id desc limit 100) d
        left join lateral (select * from task where namespace = d.namespace and id = d.task_id offset 0) task on true
        where d.outcome = 'FAILED' or task.state in ('SUCCEEDED', 'FAILED', 'UNROUTABLE'))
      select (select max(time) from runs where state = 'SUCCEEDED'),
        (select case when state is distinct from 'SUCCEEDED' then jsonb_build_object(
            'time', round(extract(epoch from time) * 1000), 'taskId', task_id, 'error', left(error, 500)) end
          from runs order by time desc limit 1))`);
  }
}

export const migration = { name: "0003-trigger-terms-0f9b3513", class: SchemaChange };
