import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "approval" add column "claims" text null');
    this.addSql('alter table "schedule" add column "claims" text null');
    this.addSql('alter table "subscription" add column "claims" text null');
  }
}

export const migration = { name: "0024-jwt-claims-74315ab2", class: SchemaChange };
