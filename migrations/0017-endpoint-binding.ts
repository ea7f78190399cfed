import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'alter table "agent" add column "endpoint_binding" text not null default \'\', add column "endpoint_tenant" text not null default \'\'',
    );
  }
}

export const migration = { name: "0017-endpoint-binding-1f63249b", class: SchemaChange };
