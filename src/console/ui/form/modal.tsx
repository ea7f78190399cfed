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

/** Its first field if that is in view, and otherwise the way out. */
function firstStop(dialog: HTMLDialogElement): HTMLElement | null {
  const field = dialog.querySelector<HTMLElement>(CONTROL);
  const limit = dialog.querySelector(".form-foot")?.getBoundingClientRect().top ?? innerHeight;
  return field && field.getBoundingClientRect().top < limit ? field : dialog.querySelector("[data-leave]");
}

/** A modal dialog, open for as long as it is rendered. */
export function Modal({ title, held, children, onClose }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    if (!element) return;
    element.showModal();
    element.scrollTo(0, 0);
    firstStop(element)?.focus();
    // Closing it, and not only removing it, returns the focus to where it was.
    return () => element.close();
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
