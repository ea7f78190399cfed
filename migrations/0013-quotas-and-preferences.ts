import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "charge" ("namespace" text not null, "id" text collate "C" not null, "meter" text not null, "key" text not null, "millionths" double precision not null, "create_time" timestamptz not null, "expire_time" timestamptz not null, "window" bigint not null, "token_id" text null, constraint "charge_pkey" primary key ("namespace", "id"))',
    );
    this.addSql(
      'create table "preference" ("namespace" text not null, "name" text not null, "principals" jsonb not null, "capabilities" jsonb not null, "tiers" jsonb not null, constraint "preference_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "quota" ("namespace" text not null, "name" text not null, "principals" jsonb not null, "capabilities" jsonb not null, "groups" jsonb not null, "per" text null, "label" text null, "unit" text null, "default_cost" double precision null, "limit" double precision not null, "window" bigint null, constraint "quota_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'create table "split" ("namespace" text not null, "preference" text not null, "count" bigint not null, constraint "split_pkey" primary key ("namespace", "preference"))',
    );
    this.addSql(
      'alter table "preference" add constraint "preference_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "quota" add constraint "quota_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql(
      'alter table "split" add constraint "split_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
    this.addSql('alter table "token" add column "share" int not null default 1');
    this.addSql('alter table "waiter" add column "claim" jsonb null');
  }
}

export const migration = { name: "0013-quotas-and-preferences-bd1e4ca9", class: SchemaChange };
