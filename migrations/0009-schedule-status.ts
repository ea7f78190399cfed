import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "schedule_status" ("namespace" text not null, "id" text collate "C" not null, "last_task_id" text null, "skips" int not null, "failure" jsonb null, "success_time" timestamptz null, constraint "schedule_status_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'insert into "schedule_status" select "namespace", "id", "last_task_id", "skips", "failure", "success_time" from "schedule"',
    );
    this.addSql(
      'alter table "schedule" drop column "last_task_id", drop column "skips", drop column "failure", drop column "success_time"',
    );
  }
}

export const migration = { name: "0009-schedule-status-1216a3b8", class: SchemaChange };
