import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "decision" add column "terms" jsonb null');
  }
}

export const migration = { name: "0025-refusal-terms-52625057", class: SchemaChange };
