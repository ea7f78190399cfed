import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "tombstone" ("name" text not null, "sequence" bigint not null, "delete_time" timestamptz not null, constraint "tombstone_pkey" primary key ("name"))',
    );
  }
}

export const migration = { name: "0021-tombstones-8a6fa489", class: SchemaChange };
