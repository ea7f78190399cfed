import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { Empty, Loaded } from "../../ui/loaded.js";
import { Badge, Time } from "../../ui/marks.js";
import { Card, Page } from "../../ui/page.js";
import { type Column, Table } from "../../ui/table.js";
import { SEARCHED_AGAIN } from "./box.js";
import type { Hit } from "./hits.js";
import { isUnfinished, type Progress, useSearch } from "./use-search.js";
import "./search.css";

const LONGEST = 4_096;

const COLUMNS: readonly Column<Hit>[] = [
  {
    title: "What",
    cell: ({ kind, id, title, href }) => (
      <>
        <a href={href}>{title}</a>
        <p class="muted">
          {kind} {id && <code>{id}</code>}
        </p>
      </>
    ),
  },
  { title: "State", cell: ({ state, tone }) => state && <Badge tone={tone}>{state}</Badge> },
  { title: "Details", cell: ({ details }) => details },
  { title: "Made", cell: ({ time }) => <Time at={time} /> },
];

function titlesOf(all: readonly Progress[]): string[] {
  return [...new Set(all.map(({ lookup }) => lookup.title))];
}

function Found({ title, all }: { title: string; all: readonly Progress[] }): JSX.Element {
  const own = all.filter(({ lookup }) => lookup.title === title);
  const href = own.find(({ pageToken }) => pageToken)?.lookup.href;
  const more = href && (
    <a class="button small" href={href} aria-label={`See all: ${title}`}>
      See all
    </a>
  );
  const rows = own.flatMap(({ hits }) => hits);
  return (
    <Card flush title={title} actions={more}>
      <Table label={title} columns={COLUMNS} rows={rows} keyOf={({ href, id }) => href + id} empty={null} />
    </Card>
  );
}

function Unseen({
  all,
  pending,
  onFurther,
}: {
  all: readonly Progress[];
  pending: boolean;
  onFurther(): void;
}): JSX.Element {
  const partial = titlesOf(all.filter(({ failure }) => !failure));
  const failed = all.filter(({ failure }) => failure);
  return (
    <div class="notice warn unseen-parts" role="status">
      {partial.length > 0 && <p>Only the newest entries were searched for: {partial.join("; ").toLowerCase()}.</p>}
      {failed.length > 0 && (
        <p>
          Could not be searched: {titlesOf(failed).join("; ").toLowerCase()}. {failed[0]?.failure}
        </p>
      )}
      <button type="button" class="small" aria-disabled={pending} onClick={onFurther}>
        {pending ? "Looking…" : partial.length > 0 ? "Look further back" : "Try again"}
      </button>
    </div>
  );
}

function Results({ text }: { text: string }): JSX.Element {
  const { namespace, isAdmin } = useSession();
  const search = useSearch(text);
  return (
    <Loaded query={search}>
      {(all) => {
        const titles = titlesOf(all.filter(({ hits }) => hits.length > 0));
        const unfinished = all.filter(isUnfinished);
        return (
          <div class="stack search-results">
            {titles.map((title) => (
              <Found key={title} title={title} all={all} />
            ))}
            {unfinished.length > 0 && <Unseen all={unfinished} pending={search.pending} onFurther={search.further} />}
            {titles.length + unfinished.length === 0 && (
              <Card>
                <Empty title={isAdmin ? "Nothing matches" : "Nothing that you may read matches"}>
                  Ids, request ids and labels must be given in full. Only {namespace} was searched, and finished work is
                  kept only for the server's retention.
                </Empty>
              </Card>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

export function SearchPage({ query }: Place): JSX.Element {
  const text = query.get("q")?.trim() ?? "";
  const [times, setTimes] = useState(0);
  useEffect(() => {
    const again = (): void => setTimes((count) => count + 1);
    addEventListener(SEARCHED_AGAIN, again);
    return () => removeEventListener(SEARCHED_AGAIN, again);
  }, []);
  if (text === "" || text.length > LONGEST)
    return (
      <Page title="Search">
        <Card>
          <Empty title={text ? "That is too long to be an id or a name" : "Type in the search box, which / leads to"}>
            Any id, a request id, a trace id, a label such as <code>order=1042</code>, an agent, a group or a
            capability.
          </Empty>
        </Card>
      </Page>
    );
  return (
    <Page title="Search" lead={<code>{text}</code>}>
      <Results key={`${times} ${text}`} text={text} />
    </Page>
  );
}
