import { Migration } from "@mikro-orm/migrations";

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(
      'create index "delivery_creator" on "delivery" (((namespace || \'/\' || creator) collate "C"), "id") where ((namespace || \'/\' || creator) collate "C") <> \'\'',
    );
    this.addSql(
      'create index "lease_owner" on "lease" (((namespace || \'/\' || (terms->>\'owner\')) collate "C"), "id") where state <> \'ACTIVE\'',
    );
    this.addSql('create index "seen_route_latest" on "seen_route" ("routable", "namespace", "seen_time", "id" desc)');
    this.addSql('drop index "task_request_hash"');
    this.addSql('drop index "task_root"');
    this.addSql(
      "create index \"task_owner\" on \"task\" (((namespace || '/' || case when route->'chain' is null then terms->>'owner' when terms->>'owner' like 'agent:%' and not route @@ '$.chain[1 to last].taskOwner < \"agent:\" || $.chain[1 to last].taskOwner >= \"agent;\"' then coalesce(route->'chain'->0->>'taskOwner', terms->>'owner') else '' end) collate \"C\"), \"id\") where state <> ''",
    );
    this.addSql('create index "task_tree" on "task" (root_id, "id") where root_id collate "C" <> id');
    this.addSql('create index "task_request_id" on "task" (request_hash, "id") where request_hash <> \'\'');
  }
}

export const migration = { name: "0011-list-indexes-c2e34dd8", class: SchemaChange };
