import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "delivery_input" ("namespace" text not null, "id" text collate "C" not null, "input" text not null, constraint "delivery_input_pkey" primary key ("namespace", "id"))',
    );
    this.addSql('alter table "delivery" add column "rerun_time" timestamptz null');
    this.addSql('create index "delivery_failed_event" on "delivery" ("event_id") where "outcome" = \'FAILED\'');
  }
}

export const migration = { name: "0007-delivery-reruns-96d92344", class: SchemaChange };
