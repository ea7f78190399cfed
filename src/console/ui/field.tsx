import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useId, useLayoutEffect, useState } from "preact/hooks";

/** What a field tells its form. */
export interface FieldNote {
  readonly label: string;
  /** Of its value in the form. */
  readonly name?: string | undefined;
  /** What is wrong with the value. It is shown once someone tries to send the form. */
  readonly fault?: string | undefined;
  /** The words for each value of a choice. */
  readonly options?: Readonly<Record<string, string>>;
  /** The words for a value that is more than text. */
  describe?(value: unknown): string;
}

export const FieldsContext = createContext({
  showsFaults: false,
  note(_id: string, _note: FieldNote | undefined): void {},
});

/** Answers with the field's id, and with its fault if that is to be shown. */
function useNote(note: FieldNote): [id: string, fault: string | undefined] {
  const id = useId();
  const form = useContext(FieldsContext);
  useLayoutEffect(() => {
    form.note(id, note);
    return () => form.note(id, undefined);
  }, [JSON.stringify(note)]);
  return [id, form.showsFaults ? note.fault : undefined];
}

interface Labelled extends Omit<FieldNote, "options"> {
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
  help,
  error: refusal,
  children,
  ...note
}: Labelled & FieldNote & { children(props: ControlProps): ComponentChildren }): JSX.Element {
  const [id, fault] = useNote(note);
  const error = fault ?? refusal;
  return (
    <div class="field">
      <label for={id}>{note.label}</label>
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

export interface TextProps extends Labelled, Valued {
  readonly type?: "text" | "password" | "number" | "datetime-local";
  readonly placeholder?: string;
  readonly required?: boolean;
  /** Makes it a text area of this many lines. */
  readonly rows?: number;
  readonly code?: boolean;
}

export function TextField({
  label,
  name,
  help,
  error,
  fault,
  onValue,
  rows,
  code,
  type = "text",
  ...rest
}: TextProps): JSX.Element {
  const isMissing = rest.required && rest.value.trim() === "";
  const shared = {
    ...rest,
    class: code ? "code" : undefined,
    spellcheck: false,
    autocomplete: "off",
    autocapitalize: "off",
  } as const;
  return (
    <Field label={label} name={name} help={help} error={error} fault={isMissing ? "Fill this in." : fault}>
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
  name,
  help,
  error,
  fault,
  options,
  onValue,
  ...rest
}: Labelled & Valued & { options: readonly Option[] }): JSX.Element {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Field label={label} name={name} help={help} error={error} fault={fault} options={Object.fromEntries(pairs)}>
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
  value,
  checked = value,
  onValue,
}: {
  label: string;
  value?: boolean;
  checked?: boolean;
  onValue(checked: boolean): void;
}): JSX.Element {
  useNote({ label });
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
