import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create table "watch_log" ("namespace" text not null, "revision" bigint not null, "part" int not null, "last" boolean not null, "turn" text not null, "previous_turn" text not null, "create_time" timestamptz not null, "routine" boolean not null, "notices" text not null, constraint "watch_log_pkey" primary key ("namespace", "revision", "part"))',
    );
    this.addSql('create index "watch_log_rare" on "watch_log" ("namespace", "revision", "part") where not "routine"');
  }
}

export const migration = { name: "0020-watch-log-ac15880f", class: SchemaChange };
