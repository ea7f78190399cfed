import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "agent" add column "details" jsonb null');
  }
}

export const migration = { name: "0015-capability-details-a98c74de", class: SchemaChange };
