const LARGEST_PAGE = 1_000;

type FetchPage<Page> = (paging: { pageSize: number; pageToken: string }) => Promise<Page>;

/**
 * Follows page tokens until one of the lists has `limit` entries, and returns the first page with the later entries
 * appended. Its `nextPageToken` is empty unless the limit cut a list short. Only that token tells the last page: the
 * server shortens any page that would be too large or take too long to fill, even to nothing.
 */
export async function readLists<Page extends { nextPageToken: string }>(
  fetchPage: FetchPage<Page>,
  listsOf: (page: Page) => unknown[][],
  limit = Number.POSITIVE_INFINITY,
): Promise<Page> {
  const whole = await fetchPage({ pageSize: Math.min(limit, LARGEST_PAGE), pageToken: "" });
  const lists = listsOf(whole);
  const wanted = (): number => limit - Math.max(...lists.map(({ length }) => length));
  while (whole.nextPageToken !== "" && wanted() > 0) {
    const page = await fetchPage({ pageSize: Math.min(wanted(), LARGEST_PAGE), pageToken: whole.nextPageToken });
    for (const [at, entries] of listsOf(page).entries()) lists[at]?.push(...entries);
    whole.nextPageToken = page.nextPageToken;
  }
  return whole;
}

/** `readLists` for a response with one list. */
export function readPages<Page extends { nextPageToken: string }>(
  fetchPage: FetchPage<Page>,
  entriesOf: (page: Page) => unknown[],
  limit?: number,
): Promise<Page> {
  return readLists(fetchPage, (page) => [entriesOf(page)], limit);
}
