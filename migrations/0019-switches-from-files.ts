import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "group_switch" add column "set_by_file" jsonb null');
    this.addSql('alter table "agent" add column "set_by_file" jsonb null');
  }
}

export const migration = { name: "0019-switches-from-files-579e7682", class: SchemaChange };
