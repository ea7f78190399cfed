import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { type Filter, namesOf, readFilters } from "../data/filters.js";
import { amend, usePlace } from "../data/place.js";
import { keyOf } from "../data/queries.js";
import { type Paged, usePaged } from "../data/use-list.js";
import { ListFilters } from "./list-filters.js";
import { Empty, Loaded } from "./loaded.js";
import { Card } from "./page.js";
import { type Column, Table } from "./table.js";
import { useHeldRows } from "./use-held-rows.js";

export type { Column, Filter };

export interface ListProps<I extends DescMessage, O extends DescMessage, Row> {
  /** Names the table for a screen reader. */
  readonly label: string;
  readonly method: DescMethodUnary<I, O>;
  /** The fields that no filter sets. */
  readonly request?: MessageInitShape<I>;
  /** A false entry is left out, here and in `columns`. */
  readonly filters?: readonly (Filter | false)[];
  readonly columns: readonly (Column<Row> | false)[];
  /** Shown when there are no rows and no filter is set. */
  readonly empty: ComponentChildren;
  /** A hint for when the filters match nothing. */
  readonly noMatch?: ComponentChildren;
  /** The card's heading. */
  readonly title?: string;
  readonly lead?: ComponentChildren;
  readonly actions?: ComponentChildren;
  /** Begins its names in the address, where a page has several lists. */
  readonly prefix?: string;
  rowsOf(page: MessageShape<O>): readonly Row[];
  keyOf(row: Row): string;
  /** Shown between the filters and the rows: a chart, or an action on all that the request matches. */
  above?(request: MessageInitShape<I>, page: MessageShape<O> | undefined): ComponentChildren;
  /** Shown after the rows. */
  below?(page: MessageShape<O>): ComponentChildren;
}

/** An empty page that is not the whole list. */
function Gap({ paged: { next, isSeeking, seek } }: { paged: Paged<unknown> }): JSX.Element {
  if (!next) return <Empty title="Nothing further">The list has been searched to its end.</Empty>;
  return (
    <Empty
      title={isSeeking ? "Looking further back…" : "No match in this part of the record, and older entries follow"}
    >
      <button type="button" onClick={() => seek(!isSeeking)}>
        {isSeeking ? "Stop" : "Search the rest"}
      </button>
    </Empty>
  );
}

/** A live list, one page at a time. Its filters and page are in the address. */
export function List<I extends DescMessage, O extends DescMessage, Row>(props: ListProps<I, O, Row>): JSX.Element {
  const { method, rowsOf, title, lead, actions, prefix = "" } = props;
  const filters = (props.filters ?? []).filter((filter) => filter !== false);
  const { query } = usePlace();
  const values = Object.fromEntries(filters.flatMap(namesOf).map((name) => [name, query.get(prefix + name) ?? ""]));
  const { fields, error } = readFilters(method.input, filters, (name) => values[name] ?? "");
  const request = error ? undefined : { ...props.request, ...fields };
  const paged = usePaged(method, request, (page) => rowsOf(page).length === 0, prefix);

  const box = useRef<HTMLDivElement>(null);
  const view = `${request && keyOf(method, request)} ${paged.number} ${paged.pending}`;
  const held = useHeldRows(box, paged.data ? rowsOf(paged.data) : [], props.keyOf, view);

  function filterBy(changes: Readonly<Record<string, string>>): void {
    const entries = Object.entries({ ...changes, page: "", pageToken: "" });
    amend(Object.fromEntries(entries.map(([name, value]) => [prefix + name, value])), { replace: true });
  }
  function showTop(): void {
    box.current?.focus({ preventScroll: true });
    if ((box.current?.getBoundingClientRect().top ?? 0) < 0) box.current?.scrollIntoView();
  }
  const isFiltered = Object.values(values).some((value) => value.trim() && value !== "any");
  const empty = isFiltered ? <Empty title="Nothing matches these filters">{props.noMatch}</Empty> : props.empty;

  return (
    <>
      {filters.length > 0 && <ListFilters input={method.input} filters={filters} values={values} onValues={filterBy} />}
      {request && props.above?.(request, paged.pending ? undefined : paged.data)}
      <Card flush title={title} lead={lead} actions={actions}>
        <div class="list" ref={box} tabIndex={-1}>
          {held.isBehind && (
            <button type="button" class="small behind" onClick={held.catchUp}>
              Rows have changed. Show
            </button>
          )}
          {error ? (
            <Empty title="A filter cannot be used">{error}</Empty>
          ) : (
            <Loaded query={paged}>
              {(page) => (
                <>
                  <Table
                    label={props.label}
                    columns={props.columns}
                    keyOf={props.keyOf}
                    rows={held.rows}
                    isGone={held.isGone}
                    empty={paged.next || paged.previous ? <Gap paged={paged} /> : empty}
                  />
                  <Pager
                    paged={paged}
                    total={"totalSize" in page ? Number(page.totalSize) : undefined}
                    onTurn={showTop}
                  />
                </>
              )}
            </Loaded>
          )}
        </div>
      </Card>
      {paged.data && props.below?.(paged.data)}
    </>
  );
}

export function Pager({
  paged,
  total,
  onTurn,
}: {
  paged: Paged<unknown>;
  total?: number;
  onTurn(): void;
}): JSX.Element | null {
  const { number, previous, next, backToFirst } = paged;
  if (!previous && !next) return null;
  const button = (label: string, turn: (() => void) | undefined) => (
    <button
      type="button"
      class="small"
      disabled={!turn}
      onClick={() => {
        turn?.();
        onTurn();
      }}
    >
      {label}
    </button>
  );
  return (
    <div class="pager">
      <span class="muted" role="status">
        Page {number}
        {total !== undefined && ` · ${total.toLocaleString("en")} in all`}
      </span>
      {button(backToFirst ? "First" : "Previous", previous)}
      {button("Next", next)}
    </div>
  );
}
