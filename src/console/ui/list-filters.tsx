import type { DescMessage } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Filter, fieldOf, namesOf } from "../data/filters.js";
import { SelectField, TextField } from "./field.js";
import { wordsOf } from "./marks.js";

const TYPING_MS = 250;

interface Props {
  readonly input: DescMessage;
  readonly filters: readonly Filter[];
  /** By name, as in the address. */
  readonly values: Readonly<Record<string, string>>;
  onValues(values: Readonly<Record<string, string>>): void;
}

/** An instant as a `datetime-local` field holds it. */
function localOf(instant: string): string {
  const date = new Date(instant);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function instantOf(local: string): string {
  return Number.isNaN(Date.parse(local)) ? "" : new Date(local).toISOString();
}

export function ListFilters({ input, filters, values, onValues }: Props): JSX.Element {
  // What is typed goes to the address once it has settled.
  const [typed, setTyped] = useState<Record<string, string>>({});
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  const [showsAll, setShowsAll] = useState(false);
  useEffect(() => () => clearTimeout(timer.current), []);
  useLayoutEffect(() => {
    if (timer.current === undefined) setTyped({});
  }, [JSON.stringify(values)]);

  function change(changes: Record<string, string>, delayMs: number): void {
    const next = { ...typed, ...changes };
    setTyped(next);
    clearTimeout(timer.current);
    const commit = (): void => {
      timer.current = undefined;
      onValues(next);
    };
    if (delayMs > 0) timer.current = setTimeout(commit, delayMs);
    else commit();
  }
  const get = (name: string): string => typed[name] ?? values[name] ?? "";
  const bind = (name: string) => ({ value: get(name), onValue: (text: string) => change({ [name]: text }, TYPING_MS) });

  function controlsOf(filter: Filter): JSX.Element | JSX.Element[] {
    if (filter.kind === "labels")
      return <TextField key="labels" label="Labels" placeholder="name=value" {...bind("labels")} />;
    if (filter.kind === "time")
      return namesOf(filter).map((name, index) => (
        <TextField
          key={name}
          label={index === 0 ? "From" : "Until"}
          type="datetime-local"
          value={localOf(get(name))}
          onValue={(local) => change({ [name]: instantOf(local) }, TYPING_MS)}
        />
      ));
    const { name, label } = filter;
    if (filter.kind === "text")
      return <TextField key={name} label={label} placeholder={filter.placeholder} {...bind(name)} />;
    const { initial = "" } = filter;
    const choices = (fieldOf(input, name)?.enum?.values ?? []).filter(({ number }) => number > 0);
    const options = filter.options ?? [
      [initial && "any", "any"] as const,
      ...choices.map(({ localName }) => [localName, wordsOf(localName)] as const),
    ];
    const chosen = get(name) || initial;
    return (
      <SelectField
        key={name}
        label={label}
        options={options}
        value={options.find(([value]) => value.toLowerCase() === chosen.toLowerCase())?.[0] ?? chosen}
        onValue={(value) => change({ [name]: value === initial ? "" : value }, 0)}
      />
    );
  }

  const names = filters.flatMap(namesOf);
  const hasMoreInUse = filters.some((filter) => filter.more && namesOf(filter).some(get));
  useLayoutEffect(() => {
    if (hasMoreInUse) setShowsAll(true);
  }, [hasMoreInUse]);
  const shown = filters.filter(({ more }) => showsAll || !more);
  return (
    <div class="filters">
      {shown.flatMap(controlsOf)}
      <div class="row">
        {filters.some(({ more }) => more) && !hasMoreInUse && (
          <button type="button" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Fewer filters" : "More filters"}
          </button>
        )}
        {names.some(get) && (
          <button type="button" onClick={() => change(Object.fromEntries(names.map((name) => [name, ""])), 0)}>
            Clear filters
          </button>
        )}
      </div>
    </div>
  );
}
