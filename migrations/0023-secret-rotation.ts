import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'alter table "connection" add column "old_secret" text null, add column "old_secret_expire_time" timestamptz null',
    );
    this.addSql('alter table "replica" add column "secret_keys" text null');
  }
}

export const migration = { name: "0023-secret-rotation-3d68271e", class: SchemaChange };
