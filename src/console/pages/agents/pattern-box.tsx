import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { canonical } from "../../../core/capability/normalise.js";
import { CatalogService, Flow } from "../../../gen/caproute/v1/catalog_pb.js";
import { useRead } from "../../data/use-read.js";
import { Field } from "../../ui/field.js";
import { wordsOf } from "../../ui/marks.js";

interface Props {
  readonly name: string;
  readonly value: readonly string[];
  readonly error: string | undefined;
  readonly text: string;
  onText(text: string): void;
  onValue(patterns: string[]): void;
}

export function withPatterns(patterns: readonly string[], texts: readonly string[]): string[] {
  return [...new Set([...patterns, ...texts.map(canonical).filter(Boolean)])];
}

const HELP = (
  <>
    Write <code>flow:name</code> and press Enter. The flows are action, report, job, tool and skill. <code>*</code>{" "}
    matches anything, so <code>report:*</code> is every report.
  </>
);

/** Free text with suggestions. Enter adds the text as typed, unless the arrow keys have picked a suggestion. */
export function PatternBox({ name, value: patterns, error, text, onText, onValue }: Props): JSX.Element {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [open, setOpen] = useState(false);
  const [picked, setPicked] = useState("");
  const { data } = useRead(CatalogService.method.suggestCapabilities, open ? { prefix: text } : undefined, {
    delayMs: 80,
  });
  const flows = data?.flows ?? [];
  const options = flows.flatMap((flow) => flow.capabilities);
  const active = options.indexOf(picked);
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);

  function show(shown: boolean): void {
    setOpen(shown);
    setPicked("");
  }
  function add(pattern: string): void {
    onValue(withPatterns(patterns, [pattern]));
    onText("");
    show(false);
  }
  function remove(pattern: string): void {
    onValue(patterns.filter((other) => other !== pattern));
    input.current?.focus();
  }
  function onKey(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Enter") add(options[active] ?? text);
    else if (event.key === "Escape" && options.length > 0) show(false);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      setOpen(true);
      setPicked(options.at(event.key === "ArrowUp" ? Math.max(active, 0) - 1 : (active + 1) % options.length) ?? "");
    } else return;
    event.preventDefault();
  }

  return (
    <Field label="Capabilities" name={name} error={error} help={HELP}>
      {(control) => (
        <>
          <div class="chips">
            {patterns.length === 0 && <span class="muted">None yet, so it gets no work.</span>}
            {patterns.map((pattern) => (
              <span key={pattern} class="chip removable">
                <code>{pattern}</code>
                <button type="button" aria-label={`Remove ${pattern}`} onClick={() => remove(pattern)}>
                  ×
                </button>
              </span>
            ))}
          </div>
          <div class="combobox">
            <input
              {...control}
              ref={input}
              class="code"
              placeholder="Add a capability"
              role="combobox"
              aria-autocomplete="list"
              aria-expanded={options.length > 0}
              aria-controls={id}
              aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
              autocomplete="off"
              autocapitalize="off"
              spellcheck={false}
              value={text}
              onInput={(event) => {
                onText(event.currentTarget.value);
                show(true);
              }}
              onClick={() => show(true)}
              onBlur={() => show(false)}
              onKeyDown={onKey}
            />
            <div
              id={id}
              role="listbox"
              aria-label="Suggestions"
              tabIndex={-1}
              hidden={options.length === 0}
              onMouseDown={(event) => event.preventDefault()}
            >
              {flows.map(({ flow, capabilities, truncated }) => {
                const title = flow === Flow.UNSPECIFIED ? "everything" : `${wordsOf(Flow[flow])}s`;
                return (
                  <fieldset key={flow} aria-label={title}>
                    <legend aria-hidden="true">{truncated ? `${title} · type for more` : title}</legend>
                    {capabilities.map((option) => (
                      <div
                        key={option}
                        id={`${id}-${options.indexOf(option)}`}
                        class="code"
                        role="option"
                        tabIndex={-1}
                        aria-selected={option === picked}
                        onMouseDown={() => add(option)}
                      >
                        {option}
                      </div>
                    ))}
                  </fieldset>
                );
              })}
            </div>
          </div>
        </>
      )}
    </Field>
  );
}
