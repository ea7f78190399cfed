import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('alter table "token" add column "request_key" text null');
    this.addSql(
      'alter table "token" add constraint "token_namespace_request_key_unique" unique ("namespace", "request_key")',
    );
  }
}

export const migration = { name: "0026-token-request-key-42646dcc", class: SchemaChange };
