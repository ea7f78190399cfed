import type { DescMethodUnary } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type PreviewChangeResponse, WriteSchema } from "../../../gen/caproute/v1/audit_pb.js";
import { readLists } from "../../../sdk/pages.js";
import { type Api, type Problem, problemOf } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";
import { refreshReads } from "../../data/use-write.js";
import { Notice } from "../loaded.js";
import { Preview } from "./preview.js";
import { send } from "./resource.js";
import { plainWords } from "./words.js";

function previewOf(api: Api, method: DescMethodUnary, value: object, call = {}): Promise<PreviewChangeResponse> {
  const writes = [{ call: { case: method.localName, value } }] as never;
  return readLists(
    (paging) => api.audit.previewChange({ writes, ...paging }, call),
    (page) => [
      page.lostRoutes,
      page.gainedRoutes,
      page.gainedAuthority,
      page.revokedLeases,
      page.endedTasks,
      page.coveredWork,
      page.movedWork,
    ],
  );
}

export interface Previewed {
  /** False for a write that PreviewChange could try, but that can strand nothing. A function shows more of the answer. */
  readonly preview?: false | ((preview: PreviewChangeResponse) => ComponentChildren);
}

interface Options extends Previewed {
  readonly method: DescMethodUnary;
  /** Undefined while there is nothing to send. */
  readonly request: object | undefined;
  /** Whether a refusal only means that an earlier try, whose answer was lost, has done it. */
  isDone(problem: Problem): boolean | Promise<boolean>;
  /** Also if the form has been left meanwhile, which `isShown` tells. */
  onDone(response: unknown, isShown: boolean): void;
}

export interface Submit {
  /** While `sending`, the write cannot be called back. */
  readonly step: "checking" | "sending" | undefined;
  /** Why this very request was not carried out. */
  readonly problem: Problem | undefined;
  readonly preview: ComponentChildren;
  /** How it stands, for beside the button. */
  readonly status: string;
  run(): Promise<void>;
}

const REFUSALS = [Code.InvalidArgument, Code.NotFound, Code.AlreadyExists, Code.FailedPrecondition, Code.Aborted];

/** One write: its preview, the same check again just before it is sent, and its outcome. */
export function useSubmit({ method, request, preview, isDone, onDone }: Options): Submit {
  const { api } = useSession();
  const key = JSON.stringify(request, (_, value) => (typeof value === "bigint" ? String(value) : value));
  const tried = preview !== false && WriteSchema.fields.some((it) => it.localName === method.localName) && request;
  const first = useQuery(async (call) => tried && previewOf(api, method, tried, call), [key], { delayMs: 300 });
  const [step, setStep] = useState<Submit["step"]>();
  const [last, setLast] = useState<{ key?: string; problem?: Problem; fresh?: PreviewChangeResponse; blind?: boolean }>(
    {},
  );
  const now = useRef({ key, isShown: true, unanswered: new Set<string>() }).current;
  now.key = key;
  useEffect(() => () => void Object.assign(now, { isShown: false }), []);
  const mine = last.key === key ? last : {};
  const shown = mine.fresh ?? ((!first.pending && first.data) || undefined);
  const isChecking = Boolean(tried) && first.pending;

  /** Whether what was shown still holds. If the check itself fails, the next try goes without it. */
  async function holds(value: object): Promise<boolean> {
    try {
      const fresh = await previewOf(api, method, value);
      if (fresh.digest === shown?.digest) return true;
      setLast({ key, fresh });
    } catch (error) {
      const problem = problemOf(error);
      setLast(REFUSALS.includes(problem.code) ? { key, problem } : { key, blind: true });
    }
    return false;
  }
  async function write(value: object): Promise<void> {
    try {
      const response = await send(api, method, value);
      setLast({});
      onDone(response, now.isShown);
    } catch (error) {
      const problem = problemOf(error);
      if (problem.lost) now.unanswered.add(key);
      else if (now.unanswered.has(key) && (await isDone(problem))) return onDone(undefined, now.isShown);
      setLast({ key, problem });
    }
  }
  async function run(): Promise<void> {
    if (!request || step || isChecking) return;
    setStep("checking");
    const mayGo = !tried || mine.blind || now.unanswered.has(key) || (await holds(request));
    if (mayGo && now.isShown && now.key === key) {
      setStep("sending");
      await write(request);
      void refreshReads();
    }
    setStep(undefined);
  }

  const current = step ?? (isChecking ? "checking" : undefined);
  const statuses = [
    current === "checking" && "Checking what this would do…",
    current === "sending" && "Sent. Waiting for the server…",
    mine.blind && "Nothing was done, since its effects could not be checked. Try again to go on without the check.",
    mine.fresh && "Nothing was done, since its effects have changed. Look at them, and try again.",
  ];
  return {
    step: current,
    problem: mine.problem,
    status: statuses.find(Boolean) || "",
    run,
    preview: shown ? (
      <>
        <Preview preview={shown} />
        {typeof preview === "function" && preview(shown)}
      </>
    ) : (
      first.problem &&
      !mine.problem && <Notice tone="warn">This could not be checked. {plainWords(first.problem)}</Notice>
    ),
  };
}
