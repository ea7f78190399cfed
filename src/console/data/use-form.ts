import { useState } from "preact/hooks";
import { type Action, useAction } from "./use-action.js";

interface Binding {
  readonly value: string;
  readonly error: string | undefined;
  onValue(value: string): void;
}

export interface Form<Name extends string> {
  readonly values: Readonly<Record<Name, string>>;
  readonly action: Action;
  /** The action's problem belongs to one of the fields. */
  readonly problemShown: boolean;
  bind(name: Name): Binding;
}

/** Text fields and their write. A field with the name that it has in the request gets the server's error about it. */
export function useForm<Name extends string>(initial: Record<Name, string>): Form<Name> {
  const [values, setValues] = useState(initial);
  const action = useAction();
  const atFault = (action.problem?.field ?? "")
    .replace(/^.*\.|\[.*$/g, "")
    .replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return {
    values,
    action,
    problemShown: Object.hasOwn(values, atFault),
    bind: (name) => ({
      value: values[name],
      error: name === atFault ? action.problem?.message : undefined,
      onValue: (value) => setValues((before) => ({ ...before, [name]: value })),
    }),
  };
}
