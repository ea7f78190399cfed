import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "waiter" drop constraint "waiter_namespace_foreign"');
  }
}

export const migration = { name: "0014-cheaper-writes-a814042d", class: SchemaChange };
