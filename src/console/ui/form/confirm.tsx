import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { RowButton } from "../buttons.js";
import { Foot } from "./foot.js";
import { Modal } from "./modal.js";
import { type Previewed, useSubmit } from "./use-submit.js";

interface Props<In extends DescMessage, Out extends DescMessage> extends Previewed {
  /** The verb, such as Delete. */
  readonly label: string;
  /** Exactly what it acts on, such as `rule prod`. */
  readonly subject: string;
  /** The confirming button's text, if not the verb. */
  readonly submit?: string;
  readonly danger?: boolean;
  readonly method: DescMethodUnary<In, Out>;
  readonly request: MessageInitShape<In>;
  /** Why it can no longer be done, if the page knows. */
  readonly obstacle?: string | false;
  /** What will follow. */
  readonly children?: ComponentChildren;
  onDone?(response: MessageShape<Out>): void;
}

const STALE =
  "Someone else changed or deleted this meanwhile, so nothing was done. Close this to see how it stands now.";

/** Asks before a write that has no fields. It keeps the etag that it opened with, so it acts only on what was seen. */
export function Confirm<In extends DescMessage, Out extends DescMessage>(
  props: Props<In, Out> & { onClose(): void },
): JSX.Element {
  const { label, subject, danger = true, method, request, preview, obstacle, children, onDone, onClose } = props;
  const [seen] = useState("etag" in request ? { etag: request.etag } : {});
  const submit = useSubmit({
    method,
    request: { ...request, ...seen } as MessageInitShape<In>,
    preview,
    onDone(response, isShown) {
      if (isShown) onClose();
      onDone?.(response);
    },
  });
  // Its own write may be what the page has seen.
  const isOpen = submit.step === "sending" || submit.problem?.lost;
  const error = (!isOpen && obstacle) || ((submit.problem ?? submit.foreseen)?.reason === "ETAG_MISMATCH" && STALE);
  function confirm(event: Event): void {
    event.preventDefault();
    event.stopPropagation();
    void submit.run();
  }
  return (
    <Modal title={`${label} ${subject}?`} held={submit.step === "sending"} onClose={onClose}>
      <form class="stack" onSubmit={confirm}>
        {children}
        {!error && submit.preview}
        <Foot
          submit={submit}
          label={props.submit ?? label}
          danger={danger}
          disabled={Boolean(error)}
          error={error}
          onCancel={onClose}
        />
      </form>
    </Modal>
  );
}

/** A row's button that opens a `Confirm`. */
export function ConfirmButton<In extends DescMessage, Out extends DescMessage>(props: Props<In, Out>): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <RowButton label={props.label} subject={props.subject} onClick={() => setOpen(true)} />
      {open && <Confirm {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
