import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql('create index "token_principal" on "token" ("namespace", "principal")');

    // A trigger now goes on under any token of its creator, and one that was blocked may have been replaced since.
    // Without its request key, creating it again makes a live one.
    const isBlocked = `token_id is not null and not exists (
      select from token where token.id = token_id collate "C" and revoke_time is null and coalesce(expire_time > now(), true))`;
    this.addSql(`update schedule set paused = true, next_time = null, request_key = null where ${isBlocked}`);
    this.addSql(`update subscription set paused = true, request_key = null where ${isBlocked}`);
  }
}

export const migration = { name: "0004-token-rotation-e97bd8ba", class: SchemaChange };
