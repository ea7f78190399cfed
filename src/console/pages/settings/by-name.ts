import { fold } from "../../../core/capability/normalise.js";

/** Looks through a list's pages for one name, in any case. */
export async function findByName<Page extends { nextPageToken: string }, Row extends { name: string }>(
  name: string,
  list: (paging: { pageToken: string; pageSize: number }) => Promise<Page>,
  rowsOf: (page: Page) => readonly Row[],
): Promise<Row | undefined> {
  const wanted = fold(name);
  let pageToken = "";
  do {
    const page = await list({ pageToken, pageSize: 1_000 });
    const found = rowsOf(page).find((row) => fold(row.name) === wanted);
    if (found) return found;
    pageToken = page.nextPageToken;
  } while (pageToken !== "");
  return undefined;
}

/** A put replaces by name, which someone who is adding does not mean. */
export function refuseTaken(found: { name: string } | undefined): void {
  if (found) throw new Error(`The name "${found.name}" is taken. Choose another, or edit that one.`);
}
