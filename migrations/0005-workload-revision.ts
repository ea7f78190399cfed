import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "workload" add column "revision_id" text null');
  }
}

export const migration = { name: "0005-workload-revision-2dd29e20", class: SchemaChange };
