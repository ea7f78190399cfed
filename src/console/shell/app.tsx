import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Role } from "../../gen/caproute/v1/token_pb.js";
import { createApi, type Problem } from "../data/api.js";
import { credentialKind, signOut } from "../data/credential.js";
import { forgetDrafts } from "../data/drafts.js";
import { usePlace } from "../data/place.js";
import { queries } from "../data/queries.js";
import { callerIn, type Session, SessionContext } from "../data/session.js";
import { LIVE, useQuery } from "../data/use-query.js";
import { Loaded } from "../ui/loaded.js";
import { Frame } from "./frame.js";
import { NoAccess } from "./no-access.js";
import { SignIn } from "./sign-in.js";

interface GateProps {
  readonly signInError: string | undefined;
  /** The tab has another credential, or none. */
  onChange(): void;
}

/** Nothing that was read with one credential is shown with the next. */
export function App({ signInError }: Pick<GateProps, "signInError">): JSX.Element {
  const [changes, setChanges] = useState(0);
  function onChange(): void {
    queries.clear();
    setChanges((count) => count + 1);
  }
  return <Gate key={changes} signInError={changes === 0 ? signInError : undefined} onChange={onChange} />;
}

function Gate({ signInError, onChange }: GateProps): JSX.Element {
  const place = usePlace();
  const wanted = place.query.get("ns") ?? "";
  const [lost, setLost] = useState<Problem>();
  const report = (problem: Problem | undefined): void => setLost(problem?.lost ? problem : undefined);
  const who = useQuery((call) => callerIn(createApi("", report), wanted, call), [wanted], LIVE);
  // A person's role may differ in the next namespace. That of a caller who has them all does not.
  const caller = who.pending && who.data?.namespace ? undefined : who.data;
  const namespace = caller?.namespace || wanted || "default";
  const api = useMemo(() => createApi(namespace, report), [namespace]);
  const kind = credentialKind();

  function leave(): void {
    signOut();
    forgetDrafts();
    onChange();
  }

  if (who.problem?.code === Code.Unauthenticated)
    return <SignIn error={kind ? who.problem.message : signInError} onChange={onChange} />;
  if (who.problem?.reason === "NO_BINDING")
    return <NoAccess api={createApi("", report)} namespace={wanted} onSignOut={leave} />;
  if (!caller)
    return (
      <main class="gate">
        <h1>caproute</h1>
        <Loaded query={{ ...who, data: undefined }}>{() => null}</Loaded>
      </main>
    );

  const { role, principal } = caller;
  const isAdmin = role === Role.ADMIN;
  const may = { isAdmin, isReader: isAdmin || role === Role.VIEWER, mayDispatch: isAdmin || role === Role.CALLER };
  const session: Session = { api, namespace, principal, role, ...may };
  return (
    <SessionContext.Provider value={session}>
      <Frame place={place} lost={lost} onSignOut={kind && leave} />
    </SessionContext.Provider>
  );
}
