import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { Notice } from "../loaded.js";
import { Chips } from "../marks.js";
import { changedIn, isList, merge, type Values, without } from "./merge.js";

const SIDES = ["Theirs", "Mine"] as const;
type Side = (typeof SIDES)[number];

interface Words {
  labelOf(name: string): string;
  textOf(name: string, value: unknown): string;
}

interface Props<V extends Values> extends Words {
  readonly kind: string;
  readonly base: V;
  readonly mine: V;
  readonly theirs: V;
  readonly hasSecret: boolean;
  onResolve(values: V): void;
}

function ListChange({ before, after }: { before: readonly string[]; after: readonly string[] }): JSX.Element {
  const [added, removed] = [without(after, before), without(before, after)];
  return (
    <>
      {added.length > 0 && " added "}
      <Chips items={added} />
      {removed.length > 0 && " removed "}
      <Chips items={removed} />
      {added.length + removed.length === 0 && " reordered"}
    </>
  );
}

/** The fields that differ between two versions of a form's values. */
export function Changes(props: Words & { label: string; before: Values; after: Values }): JSX.Element | null {
  const { label, before, after, labelOf, textOf } = props;
  const names = changedIn(before, after);
  if (names.length === 0) return null;
  return (
    <ul class="effects" aria-label={label}>
      {names.map((name) => {
        const [was, now] = [before[name], after[name]];
        return (
          <li key={name}>
            {labelOf(name)}:
            {isList(was) && isList(now) ? (
              <ListChange before={was} after={now} />
            ) : (
              ` now ${textOf(name, now)}, in place of ${textOf(name, was)}`
            )}
          </li>
        );
      })}
    </ul>
  );
}

/** What someone else changed under an edit, and a choice for each field that both changed. */
export function Conflict<V extends Values>({
  kind,
  base,
  mine,
  theirs,
  hasSecret,
  labelOf,
  textOf,
  onResolve,
}: Props<V>): JSX.Element {
  const id = useId();
  const [chosen, setChosen] = useState<Record<string, Side>>({});
  const { merged, clashes } = merge(base, mine, theirs);
  const sides = { Theirs: theirs, Mine: mine };
  const picked = Object.fromEntries(clashes.map((name) => [name, sides[chosen[name] ?? "Mine"][name]]));
  return (
    <Notice tone="warn">
      <div class="stack conflict">
        <strong>Someone else changed this {kind} while you were editing it.</strong>
        <Changes label="Their changes" before={base} after={theirs} {...{ labelOf, textOf }} />
        {hasSecret && <p>They may have set a secret. If you merge and save, yours replaces it.</p>}
        {clashes.map((name) => (
          <fieldset key={name}>
            <legend>You both changed {labelOf(name)}. Which is to stay?</legend>
            {SIDES.map((side) => (
              <label key={side} class="check">
                <input type="radio" name={id + name} onChange={() => setChosen({ ...chosen, [name]: side })} />
                {side}: {textOf(name, sides[side][name])}
              </label>
            ))}
          </fieldset>
        ))}
        <div class="row">
          <button
            type="button"
            disabled={clashes.some((name) => !chosen[name])}
            onClick={() => onResolve({ ...merged, ...picked })}
          >
            Merge my edit
          </button>
          <button type="button" onClick={() => onResolve(theirs)}>
            Take their version
          </button>
        </div>
      </div>
    </Notice>
  );
}
