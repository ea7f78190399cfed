import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { ComponentChildren, JSX } from "preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { Api } from "../../data/api.js";
import { amend, usePlace } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import type { Read } from "../../data/use-read.js";
import { type FieldNote, FieldsContext } from "../field.js";
import { Notice, ProblemNotice } from "../loaded.js";
import { Changes, Conflict } from "./conflict.js";
import { Foot } from "./foot.js";
import { same, type Values } from "./merge.js";
import { Modal } from "./modal.js";
import { partOf, prefilled } from "./prefill.js";
import { type Resource, type Tagged, useStored } from "./resource.js";
import { useDraft } from "./use-draft.js";
import { type Previewed, useSubmit } from "./use-submit.js";
import { capital, fieldAtFault, plainWords, spaced } from "./words.js";

/** What makes a write safe. Put in the request whichever of them it has. */
export interface Guard<Stored> {
  readonly etag: string;
  readonly createOnly: boolean;
  /** Lasts while the values stay the same. */
  readonly requestId: string;
  /** Lasts until the form is saved or discarded, whatever is changed in it. */
  readonly draftId: string;
  /** For the fields that the form does not show, which a put must send back. */
  readonly stored: Stored | undefined;
}

export interface Fields<V extends Values, Stored = unknown> {
  readonly values: V;
  readonly stored: Stored | undefined;
  set(some: Partial<V>): void;
  /** The props of the field that holds this value. */
  bind<Name extends keyof V & string>(
    name: Name,
  ): { name: Name; value: V[Name]; error: string | undefined; onValue(value: V[Name]): void };
}

interface Props<In extends DescMessage, Out extends DescMessage, Stored extends Tagged, V extends Values>
  extends Previewed {
  /** Such as `rule`. With `name`, it tells this form's draft from others. */
  readonly kind: string;
  /** With it, and a `name`, the form reads and follows the stored one. Without a `name` it makes a new one. */
  readonly resource?: Resource<Stored>;
  readonly name?: string | undefined;
  /** Of a dialog, if not "New rule" or "Edit rule prod". */
  readonly title?: string;
  /** The button's text, if not "Save". */
  readonly submit?: string;
  readonly danger?: boolean;
  /** The button is off. */
  readonly disabled?: boolean;
  /** The values that are never kept in a draft, nor taken from the address. */
  readonly secrets?: readonly string[];
  readonly method: DescMethodUnary<In, Out>;
  /** A value that has its field's name in the request gets the server's errors about that field. */
  valuesOf(stored: Stored | undefined): V;
  request(values: V, guard: Guard<Stored>): MessageInitShape<In>;
  children(fields: Fields<V, Stored>): ComponentChildren;
  /** As for `useWrite`, for a write whose own success PreviewChange cannot tell. */
  recognise?(api: Api, request: MessageShape<In>, values: V): Promise<MessageShape<Out> | undefined>;
  /** Further buttons. */
  buttons?(fields: Fields<V, Stored>): ComponentChildren;
  onSaved?(response: MessageShape<Out>, values: V): void;
  /** With it the form is a dialog, which closes once it has saved. */
  onClose?(): void;
}

/** The console's one form. */
export function Form<In extends DescMessage, Out extends DescMessage, Stored extends Tagged, V extends Values>(
  props: Props<In, Out, Stored, V>,
): JSX.Element | null {
  const { kind, resource, name } = props;
  const { namespace, principal } = useSession();
  const prefill = partOf(usePlace().query, "new");
  const read = useStored(resource, name);
  const key = JSON.stringify([principal, namespace, kind, name, [...prefill]]);
  const had = useRef("");
  if (resource && name) {
    if (read.pending || read.data === undefined) return <ProblemNotice problem={read.problem} />;
    if (read.data) had.current = key;
    else if (had.current !== key)
      return (
        <Notice tone="warn">
          There is no {kind} named "{name}".
        </Notice>
      );
  }
  return <Editor key={key} {...props} draftKey={key} prefill={prefill} read={read} />;
}

function Editor<In extends DescMessage, Out extends DescMessage, Stored extends Tagged, V extends Values>(
  props: Props<In, Out, Stored, V> & { draftKey: string; prefill: URLSearchParams; read: Read<Stored | null> },
): JSX.Element {
  const { kind, name, method, secrets = [], valuesOf, read, recognise, onSaved, onClose } = props;
  const form = useRef<HTMLFormElement>(null);
  // Null once it has been deleted. A save learns of its version before the live read does.
  const [{ stored, readAs }, setVersion] = useState({ stored: read.data, readAs: read.data?.etag });
  const theirs = stored ? valuesOf(stored) : prefilled(valuesOf(undefined), "new", props.prefill, secrets);
  const etag = stored?.etag ?? "";
  const drafting = useDraft(props.draftKey, { etag, values: theirs, isGone: stored === null }, secrets);
  const { draft, inConflict, isOrphan, set } = drafting;
  const { values } = draft;
  const suggestion = partOf(usePlace().query, "with");
  const [suggested, setSuggested] = useState<V>();
  useEffect(() => {
    if (suggestion.size === 0 || !stored) return;
    // Another name would make the edit a write to something else.
    const next = prefilled(values, "with", suggestion, [...secrets, "name"]);
    set(next);
    setSuggested(next);
    amend(Object.fromEntries([...suggestion.keys()].map((key) => [key, ""])), { replace: true });
  }, [String(suggestion)]);
  const [tries, setTries] = useState(0);
  const [savedAs, setSavedAs] = useState<string>();
  const [notes, setNotes] = useState<Readonly<Record<string, FieldNote | undefined>>>({});
  const fields = Object.values(notes).filter((note) => note !== undefined);
  const faulty = fields.filter((note) => note.fault);
  const isUnchanged = same(values, theirs);
  const isIdle = Boolean(stored) && isUnchanged;
  const isBlocked = inConflict || isOrphan || Boolean(props.disabled);
  const guard = {
    etag,
    createOnly: !stored,
    requestId: draft.requestId,
    draftId: draft.id,
    stored: stored ?? undefined,
  };
  const submit = useSubmit({
    method,
    preview: props.preview,
    recognise: recognise && ((api, request) => recognise(api, request, values)),
    wasSent: draft.wasSent,
    request: isBlocked || isIdle || faulty.length > 0 ? undefined : attempt(() => props.request(values, guard)),
    onSend: drafting.markSent,
    onDone(response, isShown) {
      drafting.discard();
      if (!isShown) return;
      setSuggested(undefined);
      const answered = Object.values<unknown>(response).find((value) => (value as Tagged)?.etag) as Stored | undefined;
      if (stored !== undefined && answered) setVersion({ stored: answered, readAs });
      setTries(0);
      setSavedAs(answered?.etag);
      onClose?.();
      onSaved?.(response, values);
    },
  });
  const { problem } = submit;
  // Until a write's outcome is known, a new version may be its own, and not someone else's.
  const isOpen = submit.step === "sending" || Boolean(problem?.lost);
  useEffect(() => {
    if (!isOpen && read.data?.etag !== readAs) setVersion({ stored: read.data, readAs: read.data?.etag });
  }, [read.data?.etag, isOpen]);
  useEffect(() => {
    if (problem?.reason === "ETAG_MISMATCH" && stored) read.reload();
  }, [problem]);
  useEffect(() => {
    const first = form.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    first?.focus({ preventScroll: true });
    first?.scrollIntoView({ block: "center" });
  }, [tries, problem]);
  useEffect(() => form.current?.querySelector(".conflict")?.scrollIntoView({ block: "nearest" }), [inConflict]);

  const isTaken = problem?.reason === "NAME_TAKEN" && problem.field === "create_only";
  const names = fields.map((note) => note.name ?? "");
  const atFault = isTaken ? names.find((it) => it === "name") : fieldAtFault(problem, names);
  const said = isTaken
    ? `This ${kind} exists already, and was left as it is. Choose another name.`
    : problem && plainWords(problem);
  const noteOf = (field: string): FieldNote | undefined => fields.find((note) => note.name === field);
  const labelOf = (field: string): string => noteOf(field)?.label ?? capital(spaced(field));
  function textOf(field: string, value: unknown): string {
    if (typeof value === "boolean") return value ? "yes" : "no";
    if (typeof value !== "string") return noteOf(field)?.describe?.(value) ?? JSON.stringify(value);
    return secrets.includes(field) ? "a secret" : (noteOf(field)?.options?.[value] ?? (value || "empty"));
  }
  const wrong = tries > 0 && faulty.length > 0 ? faulty.map((note) => note.label) : atFault && [labelOf(atFault)];
  const bound: Fields<V, Stored> = {
    values,
    stored: stored ?? undefined,
    set,
    bind: (field) => ({
      name: field,
      value: values[field],
      error: field === atFault ? said : undefined,
      onValue: (value) => set({ [field]: value } as unknown as Partial<V>),
    }),
  };
  const note = useCallback((id: string, it: FieldNote | undefined) => setNotes((all) => ({ ...all, [id]: it })), []);
  function save(event: Event): void {
    event.preventDefault();
    // The fields are off while it is sent, and would drop the focus.
    form.current?.querySelector<HTMLElement>("[type=submit]")?.focus({ preventScroll: true });
    setTries(tries + 1);
    if (isIdle && faulty.length === 0) cancel();
    else void submit.run();
  }
  function cancel(): void {
    drafting.discard();
    setSuggested(undefined);
    onClose?.();
  }

  const body = (
    <form ref={form} class="stack" noValidate onSubmit={save}>
      {drafting.isRestored && (
        <Notice>
          This is your unsaved draft.{" "}
          <button type="button" class="small" onClick={drafting.discard}>
            Discard it
          </button>
        </Notice>
      )}
      {suggested && !isUnchanged && (
        <Notice>
          This is filled in for you, and not saved yet.
          <Changes label="Filled in" before={draft.base} after={suggested} {...{ labelOf, textOf }} />
        </Notice>
      )}
      <FieldsContext.Provider value={{ showsFaults: tries > 0, note }}>
        <fieldset class="stack" disabled={submit.step === "sending"}>
          {props.children(bound)}
        </fieldset>
      </FieldsContext.Provider>
      {inConflict && (
        <Conflict
          key={etag}
          {...{ kind, theirs, labelOf, textOf, base: draft.base, mine: values }}
          hasSecret={drafting.hasSecret}
          onResolve={(resolved) => {
            setSuggested(undefined);
            drafting.rebase(resolved);
          }}
        />
      )}
      {isOrphan && (
        <Notice tone="warn">
          Someone else deleted this {kind}.{" "}
          {method.name.startsWith("Put") && (
            <button type="button" class="small" onClick={() => drafting.rebase(values)}>
              Make it anew
            </button>
          )}
        </Notice>
      )}
      {submit.preview}
      {savedAs === etag && isIdle && <Notice tone="good">Saved.</Notice>}
      <Foot
        submit={submit}
        label={props.submit ?? "Save"}
        danger={props.danger}
        disabled={isBlocked || (isIdle && !onClose)}
        error={
          (inConflict && "It cannot be saved until your edit is merged with theirs.") ||
          (isOrphan && "It cannot be saved, since it has been deleted.") ||
          (wrong ? `Nothing was done. Check ${wrong.join(", ")}.` : isTaken && said)
        }
        onCancel={onClose && cancel}
      >
        {!onClose && !isUnchanged && (
          <button type="button" disabled={submit.step === "sending"} onClick={cancel}>
            Discard my edit
          </button>
        )}
        {props.buttons?.(bound)}
      </Foot>
    </form>
  );
  if (!onClose) return body;
  return (
    <Modal
      title={props.title ?? (name ? `Edit ${kind} ${name}` : `New ${kind}`)}
      held={submit.step === "sending"}
      onClose={onClose}
    >
      {body}
    </Modal>
  );
}

/** A field tells of its fault one render after its value has changed. */
function attempt<Result>(make: () => Result): Result | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}
