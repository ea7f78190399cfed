import type { ComponentChildren, JSX } from "preact";
import { Notice } from "../loaded.js";
import type { Submit } from "./use-submit.js";
import { plainWords } from "./words.js";

const UNANSWERED = "The server did not answer, so this may or may not be done. It is safe to try again.";

interface Props {
  readonly submit: Submit;
  readonly label: string;
  readonly danger?: boolean;
  readonly disabled?: boolean;
  /** Said in place of the write's problem. */
  readonly error?: string | false;
  /** Further buttons. */
  readonly children?: ComponentChildren;
  onCancel?(): void;
}

/** A form's buttons, with how its write stands. In a dialog it stays in view. */
export function Foot({ submit, label, danger, disabled, error, children, onCancel }: Props): JSX.Element {
  const { step, problem, status, runUnchecked } = submit;
  const said = error || (problem && (problem.lost ? UNANSWERED : plainWords(problem)));
  return (
    <div class="form-foot">
      {said && !step && <Notice tone="bad">{said}</Notice>}
      <div class="row end">
        <span class="muted" aria-live="polite">
          {status}
        </span>
        <div class="row end">
          {onCancel && (
            <button type="button" data-leave disabled={step === "sending"} onClick={onCancel}>
              {label.startsWith("Cancel") ? "Go back" : "Cancel"}
            </button>
          )}
          {children}
          {runUnchecked && !disabled && (
            <button type="button" aria-disabled={Boolean(step)} onClick={runUnchecked}>
              {label} without checking
            </button>
          )}
          <button type="submit" class={danger ? "danger" : "primary"} disabled={disabled} aria-disabled={Boolean(step)}>
            {label}
          </button>
        </div>
      </div>
    </div>
  );
}
