import type { JSX } from "preact";
import { ListField } from "../../ui/form/fields.js";
import type { Fields } from "../../ui/form/form.js";
import { Chips } from "../../ui/marks.js";

type Lists = { principals: string[]; capabilities: string[] };

/** The work that a quota or a preference covers. */
export function Covers({ capabilities, principals, groups = [] }: Lists & { groups?: string[] }): JSX.Element {
  const parts = Object.entries({ "": capabilities, for: principals, on: groups }).filter(([, list]) => list.length > 0);
  return (
    <div class="policy-covers muted">
      {capabilities.length === 0 && "All work"}
      {parts.map(([word, list]) => (
        <span key={word}>
          {word} <Chips items={list} most={4} />
        </span>
      ))}
    </div>
  );
}

export function CoversFields({ bind }: Pick<Fields<Lists>, "bind">): JSX.Element {
  return (
    <div class="columns">
      <ListField label="Capabilities" help="Patterns. Empty means all." {...bind("capabilities")} />
      <ListField label="Principals" help="Whose work. Empty means all." {...bind("principals")} />
    </div>
  );
}
