import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "task_checkpoint" ("namespace" text not null, "id" text collate "C" not null, "lease_id" text not null, "number" int not null, "value" text not null, constraint "task_checkpoint_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'create table "task_events" ("namespace" text not null, "task_id" text collate "C" not null, "lease_id" text collate "C" not null, "last" int not null, "attempt" int not null, "group" text not null, "total_bytes" int not null, "lines" text not null, constraint "task_events_pkey" primary key ("namespace", "task_id", "lease_id", "last"))',
    );
  }
}

export const migration = { name: "0016-task-events-a628e008", class: SchemaChange };
