import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Api } from "../../data/api.js";
import { usePlace } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { LIVE, useQuery } from "../../data/use-query.js";
import { type FieldNote, FieldsContext } from "../field.js";
import { Notice, ProblemNotice } from "../loaded.js";
import { Conflict } from "./conflict.js";
import { type Draft, keepDraft, newRequestId, readDraft } from "./draft.js";
import { Foot } from "./foot.js";
import { changedIn, merge, same, type Values, without } from "./merge.js";
import { Modal } from "./modal.js";
import { find, type Resource, type Tagged } from "./resource.js";
import { type Previewed, useSubmit } from "./use-submit.js";
import { capital, fieldAtFault, plainWords, spaced } from "./words.js";

/** What makes a write safe. Put in the request whichever of them it has. */
export interface Guard<Stored> {
  readonly etag: string;
  readonly createOnly: boolean;
  readonly requestId: string;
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
  /** Whether a try whose answer was lost has saved these values, for a kind that is not read by its name. */
  isSaved?(api: Api, values: V): Promise<boolean>;
  /** Further buttons. */
  buttons?(fields: Fields<V, Stored>): ComponentChildren;
  /** There is no response if an earlier try, whose answer was lost, turns out to have saved it. */
  onSaved?(response: MessageShape<Out> | undefined, values: V): void;
  /** With it the form is a dialog, which closes once it has saved. */
  onClose?(): void;
}

/** The console's one form. */
export function Form<In extends DescMessage, Out extends DescMessage, Stored extends Tagged, V extends Values>(
  props: Props<In, Out, Stored, V>,
): JSX.Element | null {
  const { kind, resource, name } = props;
  const { api, namespace, principal } = useSession();
  const prefill = [...usePlace().query].filter(([key]) => key.startsWith("new."));
  const read = useQuery(
    async () => (resource && name ? find(api, resource, name) : undefined),
    [name],
    resource && name ? LIVE : {},
  );
  const key = JSON.stringify([principal, namespace, kind, name, prefill]);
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
  const stored = name ? read.data : undefined;
  return <Editor key={key} {...props} draftKey={key} prefill={new URLSearchParams(prefill)} read={stored} />;
}

function prefilled<V extends Values>(values: V, prefill: URLSearchParams, secrets: readonly string[]): V {
  const entries = Object.entries(values).map(([name, value]) => {
    const given = secrets.includes(name) ? [] : prefill.getAll(`new.${name}`);
    if (given.length === 0) return [name, value];
    return [name, Array.isArray(value) ? given : typeof value === "boolean" ? given[0] === "true" : given[0]];
  });
  return Object.fromEntries(entries);
}

function Editor<In extends DescMessage, Out extends DescMessage, Stored extends Tagged, V extends Values>(
  props: Props<In, Out, Stored, V> & { draftKey: string; prefill: URLSearchParams; read: Stored | null | undefined },
): JSX.Element {
  const { kind, resource, name, method, secrets = [], valuesOf, draftKey, read, onSaved, onClose } = props;
  const { api } = useSession();
  const form = useRef<HTMLFormElement>(null);
  // Null once it has been deleted. A write may learn of a version before the live read does.
  const [stored, setStored] = useState(read);
  useEffect(() => setStored(read), [read?.etag]);
  const theirs = stored ? valuesOf(stored) : prefilled(valuesOf(undefined), props.prefill, secrets);
  const blank = useMemo(newRequestId, [stored]);
  const untouched: Draft<V> = { etag: stored?.etag ?? "", base: theirs, values: theirs, requestId: blank };
  const [restored] = useState(() => readDraft<V>(draftKey));
  const [edit, setEdit] = useState(restored);
  const [tries, setTries] = useState(0);
  const [saved, setSaved] = useState(false);
  const [notes, setNotes] = useState<Readonly<Record<string, FieldNote | undefined>>>({});
  const draft = edit ?? untouched;
  const isDeleted = stored === null && draft.etag !== "";
  // A change that touches no field of the form is no conflict.
  const inConflict =
    Boolean(stored) && draft.etag !== stored?.etag && !same(draft.base, theirs) && !same(draft.values, theirs);
  const values = stored === undefined ? merge(draft.base, draft.values, theirs).merged : draft.values;
  const last = useRef(untouched);
  if (stored) last.current = untouched;
  useEffect(() => void (stored === null && setEdit((now) => now ?? last.current)), [stored]);

  function change(next: Draft<V> | undefined): void {
    const kept = next && (stored === null || !same(next.base, next.values)) ? next : undefined;
    const hidden = Object.fromEntries(secrets.map((secret) => [secret, kept?.base[secret]]));
    keepDraft(draftKey, kept && { ...kept, values: { ...kept.values, ...hidden } });
    latest.current = kept ?? untouched;
    setEdit(kept);
    setSaved(false);
  }
  const latest = useRef(draft);
  latest.current = inConflict || stored === null ? draft : { ...untouched, values, requestId: draft.requestId };
  const set = (some: Partial<V>): void =>
    change({ ...latest.current, values: { ...latest.current.values, ...some }, requestId: newRequestId() });

  const fields = Object.values(notes).filter((note) => note !== undefined);
  const faulty = fields.filter((note) => note.fault);
  const isIdle = Boolean(stored) && same(values, theirs);
  const guard = {
    etag: stored?.etag ?? "",
    createOnly: !stored,
    requestId: draft.requestId,
    stored: stored ?? undefined,
  };
  const isBlocked = inConflict || isDeleted || Boolean(props.disabled);
  const reread = async (): Promise<Stored | null | undefined> =>
    resource && find(api, resource, name ?? String(values.name).trim()).catch(() => undefined);
  const submit = useSubmit({
    method,
    preview: props.preview,
    request: isBlocked || isIdle || faulty.length > 0 ? undefined : attempt(() => props.request(values, guard)),
    async isDone() {
      if (props.isSaved) return props.isSaved(api, values).catch(() => false);
      const found = await reread();
      return Boolean(found) && without(changedIn(values, valuesOf(found ?? undefined)), secrets).length === 0;
    },
    onDone(response, isShown) {
      keepDraft(draftKey, undefined);
      if (!isShown) return;
      const answered = Object.values(response ?? {}).find((value) => value?.etag) as Stored | undefined;
      if (stored && answered) setStored(answered);
      setEdit(undefined);
      setTries(0);
      setSaved(true);
      onClose?.();
      onSaved?.(response as MessageShape<Out> | undefined, values);
    },
  });
  const { problem } = submit;
  useEffect(() => {
    if (problem?.reason === "ETAG_MISMATCH") void reread().then((found) => found !== undefined && setStored(found));
  }, [problem]);
  useEffect(() => {
    const first = form.current?.querySelector<HTMLElement>('[aria-invalid="true"]');
    first?.focus({ preventScroll: true });
    first?.scrollIntoView({ block: "center" });
  }, [tries, problem]);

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
      onValue: (value) => set({ ...latest.current.values, [field]: value }),
    }),
  };
  const note = useMemo(() => (id: string, it: FieldNote | undefined) => setNotes((all) => ({ ...all, [id]: it })), []);
  function save(event: Event): void {
    event.preventDefault();
    setTries(tries + 1);
    // Also an untouched form keeps its request id, so that sending it again after a reload is a retry.
    if (!edit && "requestId" in method.input.field) keepDraft(draftKey, draft);
    if (isIdle && faulty.length === 0) onClose?.();
    else void submit.run();
  }
  function cancel(): void {
    change(undefined);
    onClose?.();
  }

  const body = (
    <form ref={form} class="stack" noValidate onSubmit={save}>
      {edit && edit === restored && (
        <Notice>
          This is your unsaved draft.{" "}
          <button type="button" class="small" onClick={() => change(undefined)}>
            Discard it
          </button>
        </Notice>
      )}
      <FieldsContext.Provider value={{ showsFaults: tries > 0, note }}>
        <fieldset class="stack" disabled={submit.step === "sending"}>
          {props.children(bound)}
        </fieldset>
      </FieldsContext.Provider>
      {inConflict && (
        <Conflict
          key={stored?.etag}
          {...{ kind, theirs, labelOf, textOf, base: draft.base, mine: values }}
          onResolve={(resolved) => change({ ...untouched, values: resolved })}
        />
      )}
      {isDeleted && (
        <Notice tone="warn">
          Someone else deleted this {kind}.{" "}
          {method.name.startsWith("Put") && (
            <button type="button" class="small" onClick={() => change({ ...draft, etag: "" })}>
              Make it anew
            </button>
          )}
        </Notice>
      )}
      {submit.preview}
      {saved && stored && <Notice tone="good">Saved.</Notice>}
      <Foot
        submit={submit}
        label={props.submit ?? "Save"}
        danger={props.danger}
        disabled={isBlocked || (isIdle && !onClose)}
        error={
          (inConflict && "It cannot be saved until your edit is merged with theirs.") ||
          (isDeleted && "It cannot be saved, since it has been deleted.") ||
          (wrong ? `Nothing was done. Check ${wrong.join(", ")}.` : isTaken && said)
        }
        onCancel={onClose && cancel}
      >
        {!onClose && edit && (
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
