import type { Statement } from "./database.js";

/** A piece of SQL with its values, which become parameters. */
export class Fragment {
  constructor(readonly write: (values: unknown[]) => string) {}

  get statement(): Statement {
    const values: unknown[] = [];
    return { text: this.write(values), values };
  }
}

/** A fragment within the template is spliced in, and any other value is bound. */
export function sql(texts: TemplateStringsArray, ...parts: unknown[]): Fragment {
  return new Fragment((values) =>
    texts.reduce((whole, text, at) => {
      const part = parts[at - 1];
      return whole + (part instanceof Fragment ? part.write(values) : `$${values.push(part)}`) + text;
    }),
  );
}

/** Only for the program's own text. */
export function verbatim(text: string): Fragment {
  return new Fragment(() => text);
}

export function joined(parts: readonly Fragment[], separator: string): Fragment {
  return new Fragment((values) => parts.map((part) => `(${part.write(values)})`).join(` ${separator} `));
}

/** The condition that a JSON column holds all that `part` does. */
export function contains(column: "route" | "terms", part: object): Fragment {
  return sql`${verbatim(column)} @> ${JSON.stringify(part)}::jsonb`;
}

/** The run of an index whose key is a namespace and a principal. */
export function filedUnder(key: string, namespace: string, principal: string): Fragment {
  return sql`${verbatim(key)} = ${`${namespace}/${principal}`}`;
}

/** The run of the primary key that holds one row. */
export function withId(namespace: string, id: string): Fragment {
  return sql`namespace = ${namespace} and id = ${id}`;
}

export function instant(millis: number): Fragment {
  return sql`to_timestamp(${millis}::float8 / 1000)`;
}
