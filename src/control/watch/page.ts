import type { MessageInitShape } from "@bufbuild/protobuf";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { isRestricted } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { cursorAt } from "../../api/cursor.js";
import { encodedSizeAtMost } from "../../api/encoded-size.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Sliced } from "../../core/slices.js";
import { ChangeAction } from "../../gen/caproute/v1/admin_pb.js";
import { ChangeSchema, type WatchResponseSchema } from "../../gen/caproute/v1/audit_pb.js";
import type { Notice, WatchedKind } from "../../store/watch-log/notice.js";
import type { Position } from "../../store/watch-log/position.js";
import { type Part, positionAfter, type Stretch } from "../../store/watch-log/read.js";
import type { Shown, WorkRows } from "./kind.js";
import { KINDS } from "./kinds.js";

const MESSAGE_BYTES = 1024 * 1024;
const MOST_AUDIENCES = 8;

const ACTIONS = { "+": ChangeAction.CREATED, "~": ChangeAction.UPDATED, "-": ChangeAction.DELETED };
const CASES = new Map(ChangeSchema.fields.map(({ name, localName }) => [name, localName]));

export type WatchMessage = MessageInitShape<typeof WatchResponseSchema>;
type ChangeMessage = MessageInitShape<typeof ChangeSchema>;

/** What a watcher is sent of a page, if anything, and where it then stands. */
interface Portion {
  readonly message: WatchMessage | undefined;
  readonly end: Position;
}

interface Entry {
  readonly notice: Notice;
  readonly part: Part;
  /** How many of its part's notices it completes. */
  readonly count: number;
  /** Its place in the page. */
  readonly place: number;
}

/** The notices after a position, by kind. */
function entriesAfter({ revision, within }: Position, parts: readonly Part[]): Map<WatchedKind, Entry[]> {
  const byKind = new Map<WatchedKind, Entry[]>();
  let place = 0;
  for (const part of parts) {
    let count = within && part.revision === revision && part.part === within.part ? within.count : 0;
    for (const notice of part.notices.slice(count)) {
      const entries = byKind.get(notice[0]) ?? [];
      entries.push({ notice, part, count: ++count, place: place++ });
      byKind.set(notice[0], entries);
    }
  }
  return byKind;
}

/** The changes that fit in one message. If some are left, its cursor lies before the page's end. */
function* portionOf(shown: [Entry, Shown][], pageEnd: Position, withActors: boolean): Sliced<Portion> {
  const changes: ChangeMessage[] = [];
  let [end, bytes] = [pageEnd, 0];
  for (const [{ notice, part, count }, value] of shown.sort(([a], [b]) => a.place - b.place)) {
    const [kind, action, name, , actor] = notice;
    const change = {
      cursor: cursorAt(positionAfter(part, count)),
      kind,
      action: ACTIONS[value ? action : "-"],
      name,
      changeTime: timestampFromMs(part.time),
      actor: withActors ? actor : "",
      resource: value ? { case: CASES.get(kind), value } : undefined,
    } as ChangeMessage;
    bytes += encodedSizeAtMost(ChangeSchema, change);
    if (bytes > MESSAGE_BYTES && changes.length > 0) {
      end = positionAfter(part, count - 1);
      break;
    }
    changes.push(change);
    yield;
  }
  return { message: Object.freeze({ changes, cursor: cursorAt(end) }), end };
}

/** A stretch of the log, read once for all the watchers that stand at its start. */
export class Page {
  readonly #entries: Map<WatchedKind, Entry[]>;
  readonly end: Position;
  readonly #rows = new Map<WatchedKind, Promise<WorkRows>>();
  readonly #portions = new Map<string, Promise<Portion>>();

  constructor(
    private readonly context: Context,
    from: Position,
    { parts, end }: Stretch,
    private readonly readRows: (notices: readonly Notice[]) => Promise<WorkRows>,
  ) {
    this.#entries = entriesAfter(from, parts);
    this.end = end;
  }

  /** Whether it holds a namespace's making, before which no cursor of that namespace lies. */
  get beginsNamespace(): boolean {
    return this.#entries.get("namespace")?.some(({ notice: [, action] }) => action === "+") === true;
  }

  /** Admins see alike, and so do viewers, so those who ask for the same kinds share one message. */
  portionFor(asker: Asker, kinds: readonly WatchedKind[]): Promise<Portion> {
    if (isRestricted(asker.caller)) return this.#portion(asker, kinds);
    const audience = `${asker.caller.role} ${kinds.join()}`;
    const shared = this.#portions.get(audience);
    // Another token's failure, such as for its share, is not this one's.
    if (shared) return shared.catch(() => this.#portion(asker, kinds));
    const portion = this.#portion(asker, kinds);
    if (this.#portions.size < MOST_AUDIENCES) this.#portions.set(audience, portion);
    return portion;
  }

  #rowsOf(kind: WatchedKind, notices: readonly Notice[]): Promise<WorkRows> {
    const known = this.#rows.get(kind);
    const rows = known ? known.catch(() => this.readRows(notices)) : this.readRows(notices);
    this.#rows.set(kind, rows);
    return rows;
  }

  async #portion(asker: Asker, kinds: readonly WatchedKind[]): Promise<Portion> {
    const { context, end } = this;
    const shown: [Entry, Shown][] = [];
    for (const kind of kinds) {
      const entries = this.#entries.get(kind);
      if (!entries) continue;
      const notices = entries.map(({ notice }) => notice);
      const answers = await KINDS[kind].show(notices, { context, asker, rows: await this.#rowsOf(kind, notices) });
      answers.forEach((answer, at) => {
        if (answer !== undefined) shown.push([entries[at] as Entry, answer]);
      });
    }
    if (shown.length === 0) return { message: undefined, end };
    return context.engine.inSlices(portionOf(shown, end, !isRestricted(asker.caller)));
  }
}
