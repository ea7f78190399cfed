import type { JSX } from "preact";
import type { ResolveAgentResponse } from "../../../gen/caproute/v1/catalog_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { plainWords } from "../../ui/form/words.js";
import { Notice } from "../../ui/loaded.js";
import { StoredLink } from "../../ui/marks.js";
import type { Resolution, Work } from "./use-resolution.js";

function CredentialsLink({ answer, executor }: { answer: ResolveAgentResponse; executor: string }): JSX.Element {
  const { isAdmin } = useSession();
  const text = `Add credentials to ${executor}`;
  if (answer.settingsUrl) return <StoredLink url={answer.settingsUrl}>{text}</StoredLink>;
  if (isAdmin) return <a href={hrefOf(["settings", "executors"], { edit: executor })}>{text}</a>;
  return <span>Ask an admin to add credentials to {executor}.</span>;
}

/** What became of the agent: that it is being checked, was replaced, or that none can run the task. */
export function AgentNotice({
  resolution,
  work,
  lockedAgent,
}: {
  resolution: Resolution;
  work: Work;
  lockedAgent: string;
}): JSX.Element | null {
  const { agent, pending, problem, data } = resolution;
  if (pending) return <Notice tone="plain">Checking which agents are compatible…</Notice>;
  // With no agent picked, the one that the server selects is not used.
  if (!problem && data?.canStart) return agent && data.message ? <Notice>{data.message}</Notice> : null;
  const { requiredCapabilities: requires, executor } = work;
  return (
    <Notice tone="warn">
      <p>{problem ? plainWords(problem) : data?.message}</p>
      <div class="row remedies">
        {data?.needsCredentials && <CredentialsLink answer={data} executor={executor} />}
        {!problem && requires.length > 0 && (
          <a href={hrefOf(["explain"], { requires, executor, agent: lockedAgent, task: "1" })}>Explain this</a>
        )}
      </div>
    </Notice>
  );
}
