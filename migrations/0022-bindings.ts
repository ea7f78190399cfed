import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "binding" ("namespace" text not null, "name" text collate "C" not null, "issuer" text not null, "claims" jsonb not null, "role" text not null, "principal" text not null, "act_as" jsonb not null, "max_priority" int null, "max_leases" int null, "share" int not null, "builder" boolean not null, "expire_time" timestamptz null, "description" text not null, constraint "binding_pkey" primary key ("namespace", "name"))',
    );
    this.addSql(
      'alter table "binding" add constraint "binding_namespace_foreign" foreign key ("namespace") references "namespace" ("name") on update cascade on delete cascade',
    );
  }
}

export const migration = { name: "0022-bindings-c6989a42", class: SchemaChange };
