// What databases, spreadsheets and Markdown print around a table's rows.

const RULE = /^[-=+:|\u2500-\u257f\s]+$/;
const DASHES = /[-=\u2500\u2550].*[-=\u2500\u2550]/;
const TOTAL =
  /^(grand |sub-?)?(totals?|sum|count|summe|gesamt)( (rows|records|count))?(\s*[:=]\s*|\s+|$)(\d[\d.,]*( \w+)?)?$/i;
const FIGURE = /^[\d\s.,%$€£-]*$/;

const FOOTERS: readonly (readonly [RegExp, string])[] = [
  [
    /^[([]?\d[\d.,]* (rows?|records?|results?|row\(s\))( (affected|selected|returned|fetched|in set|x \d+ columns)\b.*)?[)\].]?$/i,
    "a count of rows",
  ],
  [/^(COPY \d+|(Time|Elapsed|Completion time): \d.*)$/, "a database's status line"],
  [/^((generated|exported|printed) (on|at|by)\b.*|page \d+ of \d+|(source|notes?): .*)$/i, "a footer"],
  [/^(#|\/\/|--) |^(\.\.\.|…)$/, "a comment"],
];

/** A line such as `|---|---|` or `----+----`, which holds nothing. */
export function isRule(values: readonly string[]): boolean {
  const line = values.join("");
  return RULE.test(line) && DASHES.test(line);
}

/** What a row seems to be, if it is about the table and no part of it. Text in a second cell makes it a row like any other. */
export function remarkIn(values: readonly string[]): { text: string; kind: string } | undefined {
  const [text, ...others] = values.filter((value) => !FIGURE.test(value));
  if (text === undefined || others.length > 0) return undefined;
  const kind = TOTAL.test(text) ? "a total" : FOOTERS.find(([form]) => form.test(text))?.[1];
  return kind === undefined ? undefined : { text, kind };
}
