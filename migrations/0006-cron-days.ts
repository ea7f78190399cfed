import { Migration } from "@mikro-orm/migrations";

const FIELD = "[0-9A-Za-z*/,-]+";
/** An approval holds an expression as its agent typed it, with any white space, and escaped. */
const GAP = String.raw`(?:[^0-9A-Za-z*/,"\\-]|\\[fnrt]|\\u[0-9a-f]{4}|\\u\{[0-9a-f]+\})+`;
/** A day field whose first item is not a bare `*`. With one that is, both rules give the same days. */
const RESTRICTED = `(?![*](?!/))${FIELD}`;

/**
 * In 0.1.0 a day field that starts with a step on `*` let either day field choose a day, and now both must match.
 * The same step on the field's whole range keeps the days. `lead` matches what comes before the expression in `text`.
 */
function keepingDays(text: string, lead: string): string {
  const time = `${lead}(?:${GAP})?${FIELD}${GAP}${FIELD}${GAP}`;
  const dayOfMonth = `^(${time})[*](/${FIELD}${GAP}${FIELD}${GAP}${RESTRICTED})`;
  const dayOfWeek = `^(${time}${RESTRICTED}${GAP}${FIELD}${GAP})[*](/)`;
  const ranged = String.raw`regexp_replace(${text}, $$${dayOfMonth}$$, $$\11-31\2$$)`;
  return String.raw`regexp_replace(${ranged}, $$${dayOfWeek}$$, $$\10-6\2$$)`;
}

export class SchemaChange extends Migration {
  override up(): void {
    this.addSql(`update schedule set cron = ${keepingDays("cron", "")} where cron like '%*/%'`);
    // The keys are sorted, and only one comes before `cron`.
    const lead = '[{](?:"allow_overlap":[a-z]+,)?"cron":"';
    this.addSql(`update approval set arguments = ${keepingDays("arguments", lead)}
      where state = 'PENDING' and tool = 'create_schedule'`);
    const sentence = keepingDays("sentence", 'It dispatches a task at the times of "');
    this.addSql(`update approval set summary = (
        select jsonb_agg(${sentence} order by place) from jsonb_array_elements_text(summary) with ordinality s (sentence, place))
      where state = 'PENDING' and summary::text like '%*/%'`);
  }
}

export const migration = { name: "0006-cron-days", class: SchemaChange };
