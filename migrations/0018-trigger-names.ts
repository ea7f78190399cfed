import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'alter table "schedule" add column "name" text null, add column "paused_by" text null, add column "namespace_owned" boolean not null default false',
    );
    this.addSql('alter table "schedule" add constraint "schedule_name" unique ("namespace", "name")');
    this.addSql(
      'alter table "subscription" add column "name" text null, add column "paused_by" text null, add column "namespace_owned" boolean not null default false',
    );
    this.addSql('alter table "subscription" add constraint "subscription_name" unique ("namespace", "name")');
  }
}

export const migration = { name: "0018-trigger-names-0beb51ac", class: SchemaChange };
