import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";

interface Labelled {
  readonly label: string;
  readonly help?: ComponentChildren;
  readonly error?: string | undefined;
}

interface ControlProps {
  readonly id: string;
  readonly "aria-describedby": string;
  readonly "aria-invalid": boolean;
}

/** A label, help and an error around any control, which must take the props that it is given. */
export function Field({
  label,
  help,
  error,
  children,
}: Labelled & { children(props: ControlProps): ComponentChildren }): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-notes`, "aria-invalid": Boolean(error) })}
      <div id={`${id}-notes`} class="notes">
        {error && (
          <p class="error" role="alert">
            {error}
          </p>
        )}
        {help && <p class="muted">{help}</p>}
      </div>
    </div>
  );
}

interface Valued {
  readonly value: string;
  readonly disabled?: boolean;
  onValue(value: string): void;
}

interface TextProps extends Labelled, Valued {
  readonly type?: "text" | "password" | "number" | "datetime-local";
  readonly placeholder?: string;
  readonly required?: boolean;
  /** Makes it a text area of this many lines. */
  readonly rows?: number;
  readonly code?: boolean;
}

export function TextField({ label, help, error, onValue, rows, code, type = "text", ...rest }: TextProps): JSX.Element {
  const shared = {
    ...rest,
    class: code ? "code" : undefined,
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
  } as const;
  return (
    <Field label={label} help={help} error={error}>
      {(control) =>
        rows ? (
          <textarea {...control} {...shared} rows={rows} onInput={(event) => onValue(event.currentTarget.value)} />
        ) : (
          <input
            {...control}
            {...shared}
            type={type as "text"}
            onInput={(event) => onValue(event.currentTarget.value)}
          />
        )
      }
    </Field>
  );
}

export type Option = string | readonly [value: string, label: string];

export function SelectField({
  label,
  help,
  error,
  options,
  onValue,
  ...rest
}: Labelled & Valued & { options: readonly Option[] }): JSX.Element {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Field label={label} help={help} error={error}>
      {(control) => (
        <select {...control} {...rest} onChange={(event) => onValue(event.currentTarget.value)}>
          {pairs.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({
  label,
  checked,
  onValue,
}: {
  label: string;
  checked: boolean;
  onValue(checked: boolean): void;
}): JSX.Element {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onValue(event.currentTarget.checked)} /> {label}
    </label>
  );
}

/** It shows its own copy of the text, since a value that is kept in the address reports a keystroke late. */
export function SearchBox({ label, value, onValue }: { label: string } & Valued): JSX.Element {
  const [typed, setTyped] = useState(value);
  useLayoutEffect(() => setTyped(value), [value]);
  function type(text: string): void {
    setTyped(text);
    onValue(text);
  }
  return (
    <input
      class="search"
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed}
      onInput={(event) => type(event.currentTarget.value)}
    />
  );
}
