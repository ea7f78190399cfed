import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "outage" ("namespace" text not null, "start_time" timestamptz not null, "end_time" timestamptz not null, constraint "outage_pkey" primary key ("namespace"))',
    );
    this.addSql('alter table "namespace" rename column "alive_time" to "turn_time"');
    this.addSql('alter table "replica" add column "writable_time" timestamptz null');
  }
}

export const migration = { name: "0008-outages-5b1e07c4", class: SchemaChange };
