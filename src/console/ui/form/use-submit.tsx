import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  AuditService,
  type PreviewChangeResponse,
  type Write,
  WriteSchema,
} from "../../../gen/caproute/v1/audit_pb.js";
import { readLists } from "../../../sdk/pages.js";
import { type Api, type Problem, problemOf } from "../../data/api.js";
import { keyOf } from "../../data/queries.js";
import { useSession } from "../../data/session.js";
import { useReads } from "../../data/use-read.js";
import { useWrite, type WriteOptions } from "../../data/use-write.js";
import { Notice } from "../loaded.js";
import { MORE, Preview, summaryOf, WantContext } from "./preview.js";
import { plainWords } from "./words.js";

export interface Previewed {
  /** False for a write that PreviewChange could try, but that can strand nothing. A function shows more of the answer. */
  readonly preview?: false | ((preview: PreviewChangeResponse) => ComponentChildren);
}

interface Options<In extends DescMessage, Out extends DescMessage>
  extends Previewed,
    WriteOptions<MessageShape<In>, MessageShape<Out>> {
  readonly method: DescMethodUnary<In, Out>;
  /** Undefined while there is nothing to send. */
  readonly request: MessageInitShape<In> | undefined;
  onSend?(): void;
  /** Also if the form has been left meanwhile, which `isShown` tells. */
  onDone(response: MessageShape<Out>, isShown: boolean): void;
}

export interface Submit {
  /** While `sending`, the write cannot be called back. */
  readonly step: "checking" | "sending" | undefined;
  /** Why this very request was not carried out. */
  readonly problem: Problem | undefined;
  /** Why it would not be, as far as the preview knows. */
  readonly foreseen: Problem | undefined;
  readonly preview: ComponentChildren;
  /** How it stands, for beside the button. */
  readonly status: string;
  run(): Promise<void>;
  /** Set once the check has failed: sends it without one, which is for the person to choose. */
  readonly runUnchecked: (() => Promise<void>) | undefined;
}

/** Why the last press of the button did nothing. */
interface Stop {
  readonly key?: string;
  readonly problem?: Problem;
  readonly why?: keyof typeof STOPS;
}

const STOPS = {
  changed: "Nothing was done, since its effects have changed. Look at them, and try again.",
  unchecked: "Nothing was done, since its effects could not be checked.",
};
const STEPS = { checking: "Checking what this would do…", sending: "Sent. Waiting for the server…" };
const REFUSALS = [Code.InvalidArgument, Code.NotFound, Code.AlreadyExists, Code.FailedPrecondition, Code.Aborted];

function previewOf(api: Api, write: Write, most: number, call = {}): Promise<PreviewChangeResponse> {
  return readLists(
    (paging) => api.audit.previewChange({ writes: [write], ...paging }, call),
    (page) => [
      page.lostRoutes,
      page.gainedRoutes,
      page.gainedAuthority,
      page.revokedLeases,
      page.endedTasks,
      page.coveredWork,
      page.movedWork,
    ],
    most,
  );
}

/** One write: its preview, the same check again just before it is sent, and its outcome. */
export function useSubmit<In extends DescMessage, Out extends DescMessage>(options: Options<In, Out>): Submit {
  const { method, request, preview } = options;
  const { api, isReader } = useSession();
  const write = useWrite(method, options);
  const key = request && keyOf(method, request);
  const call = preview !== false && isReader && WriteSchema.fields.find(({ message }) => message === method.input);
  const tried = call && request ? ({ call: { case: call.localName, value: request } } as Write) : undefined;
  const [most, setMost] = useState(MORE);
  const read = useReads(
    [AuditService.method.previewChange],
    { method: method.name, key, most },
    tried && (async (api, call) => ({ key, effects: await previewOf(api, tried, most, call) })),
    { delayMs: 250, uncached: true },
  );
  const [step, setStep] = useState<Submit["step"]>();
  const [last, setLast] = useState<Stop>({});
  const [now] = useState({ key, isShown: true, isRunning: false });
  now.key = key;
  useEffect(() => () => void Object.assign(now, { isShown: false }), []);
  const stop = last.key === key ? last : {};
  const effects = read.data?.effects;
  const isCurrent = read.data?.key === key && !read.problem;
  const isChecking = read.pending && !isCurrent;
  // A write that may have been done is refused by its own first try, which only sending it again can tell.
  const mayBeDone = Boolean(options.wasSent || stop.problem?.lost);

  async function check(it: Write): Promise<Stop | undefined> {
    try {
      const { digest } = await previewOf(api, it, 1);
      return isCurrent && digest === effects?.digest ? undefined : { why: "changed" };
    } catch (error) {
      const problem = problemOf(error);
      if (REFUSALS.includes(problem.code)) return mayBeDone ? undefined : { problem };
      return { why: "unchecked" };
    }
  }
  async function attempt(message: MessageInitShape<In>, checks: boolean): Promise<Stop | undefined> {
    setStep("checking");
    const stopped = checks && tried ? await check(tried) : undefined;
    if (stopped) read.reload();
    if (stopped || !now.isShown || now.key !== key) return stopped;
    setStep("sending");
    options.onSend?.();
    return write.send(message).then(
      (response) => void options.onDone(response, now.isShown),
      (error: unknown) => ({ problem: problemOf(error) }),
    );
  }
  async function run(checks: boolean): Promise<void> {
    if (!request || now.isRunning || isChecking) return;
    now.isRunning = true;
    setLast({ key, ...(await attempt(request, checks)) });
    now.isRunning = false;
    setStep(undefined);
  }

  const current = step ?? (isChecking ? "checking" : undefined);
  const foreseen = step === "sending" || stop.problem?.lost ? undefined : read.problem;
  const failure = foreseen && !stop.problem && (
    <Notice tone="warn">
      {REFUSALS.includes(foreseen.code) ? "This would be refused." : "This could not be checked."}{" "}
      {plainWords(foreseen)}
    </Notice>
  );
  return {
    step: current,
    problem: stop.problem,
    foreseen,
    status: current ? STEPS[current] : stop.why ? STOPS[stop.why] : isCurrent && effects ? summaryOf(effects) : "",
    run: () => run(true),
    runUnchecked: stop.why === "unchecked" ? () => run(false) : undefined,
    preview:
      failure ||
      (effects && !read.problem && (
        <div class="stack" aria-busy={isChecking}>
          <WantContext.Provider value={(wanted) => setMost(Math.max(most, wanted))}>
            <Preview preview={effects} />
          </WantContext.Provider>
          {typeof preview === "function" && preview(effects)}
        </div>
      )),
  };
}
