import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

const CONTROL = ":is(input, select, textarea):enabled";

interface Props {
  readonly title: string;
  /** Escape does nothing, as while a write is on its way. */
  readonly held?: boolean;
  readonly children: ComponentChildren;
  onClose(): void;
}

/** A modal dialog, open for as long as it is rendered. The focus starts on its first field, or on the way out. */
export function Modal({ title, held, children, onClose }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    (element?.querySelector<HTMLElement>(CONTROL) ?? element?.querySelector<HTMLElement>("[data-leave]"))?.focus();
    element?.scrollTo(0, 0);
    // Closing it, and not only removing it, returns the focus to where it was.
    return () => element?.close();
  }, []);
  useLayoutEffect(() => {
    // Refusing the dialog's own `cancel` works only once in a row.
    const hold = (event: KeyboardEvent): void => void (held && event.key === "Escape" && event.preventDefault());
    addEventListener("keydown", hold);
    return () => removeEventListener("keydown", hold);
  }, [held]);
  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <div class="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}
