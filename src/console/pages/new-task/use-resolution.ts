import { useRef, useState } from "preact/hooks";
import { CatalogService, type ResolveAgentResponse } from "../../../gen/caproute/v1/catalog_pb.js";
import { type Problem, problemOf } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { type Read, useRead } from "../../data/use-read.js";
import { MOST_OPTIONS } from "../../ui/long-list.js";

export interface Work {
  readonly requiredCapabilities: string[];
  readonly executor: string;
  readonly workflow: string;
}

export interface Resolution extends Read<ResolveAgentResponse> {
  /** The group that was picked, or the one that replaces it. Empty for any suitable agent. */
  readonly agent: string;
  /** Narrows the agents on offer. */
  readonly search: string;
  /** Why the latest pick was not remembered, if it was not. */
  readonly unrecorded: Problem | undefined;
  setSearch(search: string): void;
  /** Makes a person's own pick their last used agent. */
  record(agent: string): void;
}

/** Follows ResolveAgent. A replacement is shown and used, but the form returns to `picked` when that suits again. */
export function useResolution(work: Work, picked: string): Resolution {
  const { api } = useSession();
  const [search, setSearch] = useState("");
  const [unrecorded, setUnrecorded] = useState<Problem>();
  const recorded = useRef(Promise.resolve());
  const read = useRead(
    CatalogService.method.resolveAgent,
    { ...work, currentAgent: picked, forTask: true, query: search, pageSize: MOST_OPTIONS },
    { delayMs: 150, uncached: true },
  );
  return {
    ...read,
    agent: picked && ((!read.pending && read.data?.selectedAgent) || picked),
    search,
    setSearch,
    unrecorded,
    record(agentName) {
      // One after another, so that the last of several quick picks is the one remembered.
      recorded.current = recorded.current
        .then(() => api.catalog.recordAgentChoice({ agentName }))
        .then(() => undefined, problemOf)
        .then(setUnrecorded);
    },
  };
}
