import type { Storage } from "../../api/resource/declaration.js";
import { noticeOf } from "../../api/resource/notice.js";
import { ALLOW_ALL } from "../../core/fleet/policy.js";
import { type Change, type Rows, TABLE_TRAITS } from "../../core/fleet/rows/tables.js";
import type { Sliced } from "../../core/slices.js";
import type { Observer, Turn } from "../../engine/command.js";
import type { ResourceTable } from "../../store/entities/record.js";
import { actionOf } from "../../store/watch-log/notice.js";
import { FLEET_RESOURCES, isResourceTable } from "../fleet/resources.js";
import { settingsOf } from "../fleet/settings.js";
import { tellOfAgents } from "./agents.js";
import { workNotice } from "./work.js";

function isSetting({ table, key }: Change): boolean {
  return table === "setting" || (table === "rule" && key === ALLOW_ALL.name);
}

function isRare({ table }: Change): boolean {
  return TABLE_TRAITS[table].recorded || table === "setting";
}

function tellOfWork({ notify }: Turn, changes: readonly Change[]): void {
  for (const change of changes) {
    const notice = workNotice(change);
    if (notice) notify(notice);
  }
}

/** Configuration comes first, since the work of the same step may follow from it. */
function* tellOfAll(turn: Turn, changes: readonly Change[], actor: string): Sliced<void> {
  const { namespace, draft, notify } = turn;
  const rare = changes.filter(isRare);
  if (rare.some(isSetting)) notify(["namespace", "~", namespace, settingsOf(draft.fleet), actor]);
  for (const { table, before, row } of rare) {
    if (!isResourceTable(table)) continue;
    const storage = FLEET_RESOURCES[table] as Storage<Rows[ResourceTable]>;
    notify(noticeOf(storage, actionOf(before, row), (row ?? before) as Rows[ResourceTable], actor));
    yield;
  }
  yield* tellOfAgents(turn, rare, actor);
  tellOfWork(turn, changes);
}

/** Adds what a step changed in the fleet to its commit's notices. */
export const tellWatchers: Observer = (turn, { actor = "caproute", changes }) =>
  changes.some(isRare) ? tellOfAll(turn, changes, actor) : tellOfWork(turn, changes);
