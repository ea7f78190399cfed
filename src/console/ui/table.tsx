import type { ComponentChildren, JSX } from "preact";
import type { Pages } from "../data/use-pages.js";
import { Empty, Loaded } from "./loaded.js";

export interface Column<Row> {
  readonly title: string;
  /** `tight` takes only the room that it needs, and `actions` also hides its title. */
  readonly kind?: "tight" | "actions";
  cell(row: Row): ComponentChildren;
}

interface TableProps<Row> {
  /** Names it for a screen reader. */
  readonly label: string;
  /** A false entry is left out, for a column that the role may not use. */
  readonly columns: readonly (Column<Row> | false)[];
  /** Shown instead when there are no rows. */
  readonly empty: ComponentChildren;
  keyOf(row: Row): string;
}

/** On a narrow screen each row becomes a block of labelled lines. */
export function Table<Row>({
  label,
  columns,
  rows,
  keyOf,
  empty,
  isGone,
}: TableProps<Row> & { rows: readonly Row[]; isGone?(row: Row): boolean }): JSX.Element {
  const shown = columns.filter((column) => column !== false);
  if (rows.length === 0) return <>{empty}</>;
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ title, kind }) => (
              <th key={title} scope="col" class={kind}>
                <span class={kind === "actions" ? "unseen" : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} class={isGone?.(row) ? "gone" : undefined}>
              {shown.map(({ title, kind, cell }) => (
                <td key={title} class={kind} data-label={title}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const GAP = (
  <Empty title="No match in this part of the record">Older entries follow. Choose Next to look further back.</Empty>
);

/** A table of one page of a list, with its loading and error states and the way to the other pages. */
export function PagedTable<Page extends object, Row>(
  props: TableProps<Row> & { pages: Pages<Page>; rowsOf(page: Page): readonly Row[] },
): JSX.Element {
  const { pages, rowsOf, ...table } = props;
  const { number, previous, next } = pages;
  return (
    <Loaded query={pages}>
      {(page) => (
        <>
          <Table {...table} rows={rowsOf(page)} empty={next ? GAP : table.empty} />
          {(previous || next) && (
            <div class="pager">
              <span class="muted">
                Page {number}
                {"totalSize" in page && ` · ${Number(page.totalSize).toLocaleString("en")} in all`}
              </span>
              <button type="button" class="small" disabled={!previous} onClick={previous}>
                Previous
              </button>
              <button type="button" class="small" disabled={!next} onClick={next}>
                Next
              </button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
