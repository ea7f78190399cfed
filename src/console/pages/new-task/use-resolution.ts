import { useRef, useState } from "preact/hooks";
import type { ResolveAgentResponse } from "../../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../../sdk/pages.js";
import { type Problem, problemOf } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { type QueryState, useQuery } from "../../data/use-query.js";

export interface Work {
  readonly requiredCapabilities: string[];
  readonly executor: string;
  readonly workflow: string;
}

export interface Resolution extends QueryState<ResolveAgentResponse> {
  /** The agent that the form shows. */
  readonly agent: string;
  /** Why the latest pick was not remembered, if it was not. */
  readonly unrecorded: Problem | undefined;
  /** A person's own pick, which becomes their last used agent. */
  pick(agent: string): void;
}

/** Follows ResolveAgent. A workflow's lock is shown, but the form returns to its own agent when the lock goes. */
export function useResolution(work: Work, locked: boolean): Resolution {
  const { api } = useSession();
  const current = useRef("");
  const [picks, setPicks] = useState(0);
  const [unrecorded, setUnrecorded] = useState<Problem>();
  const recorded = useRef(Promise.resolve());
  // A replacement is no input: asking again about it would answer KEPT, and wipe the message that says why.
  const query = useQuery(
    (call) =>
      readPages(
        (paging) =>
          api.catalog.resolveAgent({ ...work, currentAgent: current.current, forTask: true, ...paging }, call),
        (page) => page.compatibleAgents,
      ),
    [work, picks],
    { delayMs: 150 },
  );
  const answered = query.pending ? undefined : query.data?.selectedAgent;
  if (answered && !locked) current.current = answered;
  return {
    ...query,
    agent: answered ?? current.current,
    unrecorded,
    pick(agent) {
      current.current = agent;
      setPicks((count) => count + 1);
      // One after another, so that the last of several quick picks is the one remembered.
      recorded.current = recorded.current
        .then(() => api.catalog.recordAgentChoice({ agentName: agent }))
        .then(() => undefined, problemOf)
        .then(setUnrecorded);
    },
  };
}
