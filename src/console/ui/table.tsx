import type { ComponentChildren, JSX } from "preact";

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
