import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Action, useAction } from "../data/use-action.js";
import { RowButton } from "./buttons.js";
import { Notice, ProblemNotice } from "./loaded.js";

interface DialogProps {
  readonly title: string;
  /** With it the dialog is a form, and without it only shows something. */
  readonly submit?: {
    readonly label: string;
    readonly action: Action;
    readonly danger?: boolean;
    write(): Promise<unknown>;
  };
  /** True if the form shows the action's problem at a field. */
  readonly problemShown?: boolean;
  /** Further buttons, for a choice that Enter must not make. */
  readonly buttons?: ComponentChildren;
  readonly children: ComponentChildren;
  onClose(): void;
}

/** A modal dialog, open for as long as it is rendered. It closes when its write succeeds. */
export function Dialog({ title, submit, problemShown, buttons, children, onClose }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // A long dialog is read from its start, and not from wherever its first control is.
    if (element && element.scrollTop > 0) element.querySelector("h2")?.focus();
    // Closing it, and not only removing it, returns the focus to where it was.
    return () => element?.close();
  }, []);
  const stale = submit?.action.problem?.reason === "ETAG_MISMATCH";
  function send(event: Event): void {
    event.preventDefault();
    void submit?.action.run(() => submit.write().then(onClose));
  }
  return (
    <dialog ref={dialog} aria-labelledby={id} onCancel={onClose}>
      <form class="stack" onSubmit={send}>
        <h2 id={id} tabIndex={-1}>
          {title}
        </h2>
        {children}
        {stale ? (
          <Notice tone="bad">
            Someone else changed or deleted this meanwhile, so nothing was done. Cancel to see how it stands now.
          </Notice>
        ) : (
          !problemShown && <ProblemNotice problem={submit?.action.problem} />
        )}
        <div class="row end">
          <button type="button" onClick={onClose}>
            {submit ? "Cancel" : "Close"}
          </button>
          {buttons}
          {submit && (
            <button type="submit" class={submit.danger ? "danger" : "primary"} disabled={submit.action.busy || stale}>
              {submit.label}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

interface ConfirmProps {
  /** The verb, such as Delete. */
  readonly label: string;
  /** What it acts on, such as `rule prod`. */
  readonly subject: string;
  /** What will follow. */
  readonly children: ComponentChildren;
  write(): Promise<unknown>;
}

/** A small button for what cannot be undone, which asks first. */
export function ConfirmButton({ label, subject, write, children }: ConfirmProps): JSX.Element {
  const [open, setOpen] = useState(false);
  const action = useAction();
  function close(): void {
    action.clear();
    setOpen(false);
  }
  return (
    <>
      <RowButton label={label} subject={subject} onClick={() => setOpen(true)} />
      {open && (
        <Dialog title={`${label} ${subject}?`} submit={{ label, action, write, danger: true }} onClose={close}>
          {children}
        </Dialog>
      )}
    </>
  );
}
