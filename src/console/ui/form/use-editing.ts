import { amend, type Query, usePlace } from "../../data/place.js";

export interface Editing {
  readonly isOpen: boolean;
  /** Undefined for a new one. */
  readonly name: string | undefined;
  add(): void;
  edit(name: string): void;
  close(): void;
}

/** Which form of a list is open: `?new`, or `?edit=NAME`. The list's own part of the address stays. */
export function useEditing(): Editing {
  const { query } = usePlace();
  const name = query.get("edit") ?? undefined;
  function open(form: Query): void {
    const old = [...query.keys()].filter((key) => /^(edit$|new(\.|$))/.test(key));
    amend({ ...Object.fromEntries(old.map((key) => [key, ""])), ...form }, { replace: true });
  }
  return {
    isOpen: name !== undefined || query.has("new"),
    name,
    add: () => open({ new: "1" }),
    edit: (edit) => open({ edit }),
    close: () => open({}),
  };
}
