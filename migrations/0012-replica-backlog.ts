import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "replica" add column "backlog_time" timestamptz null');
  }
}

export const migration = { name: "0012-replica-backlog-8a817b43", class: SchemaChange };
