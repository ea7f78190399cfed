import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Role } from "../../gen/caproute/v1/token_pb.js";
import { createApi } from "../data/api.js";
import { credentialKind, signOut } from "../data/credential.js";
import { forgetDrafts } from "../data/drafts.js";
import { amend, go, usePlace } from "../data/place.js";
import { queries } from "../data/queries.js";
import { type Session, SessionContext } from "../data/session.js";
import { Loaded } from "../ui/loaded.js";
import { Frame } from "./frame.js";
import { AgentToken, NoAccess } from "./no-access.js";
import { SignIn } from "./sign-in.js";
import { useCaller } from "./use-caller.js";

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
  const stated = place.query.get("ns") ?? "";
  const wanted = stated.trim().toLowerCase();
  const who = useCaller(wanted);
  // A person's role may differ in the next namespace. That of a caller who has them all does not.
  const caller = who.pending && who.data?.namespace ? undefined : who.data;
  const isKnown = caller !== undefined && !who.problem;
  const namespace = wanted || (isKnown ? caller.namespace || "default" : "");
  useLayoutEffect(() => {
    if (namespace !== stated) amend({ ns: namespace }, { replace: true });
  }, [namespace, place]);
  const api = useMemo(() => createApi(namespace), [namespace]);
  const kind = credentialKind();

  // Unlike a token that has expired, someone who signs out leaves neither drafts nor an address to the next person.
  function leave(): void {
    signOut();
    forgetDrafts();
    go([], { ns: "" });
    onChange();
  }

  const { code, reason, message, unverified } = who.problem ?? {};
  if (code === Code.Unauthenticated) return <SignIn error={kind ? message : signInError} onChange={onChange} />;
  const isRefused = code === Code.PermissionDenied || code === Code.InvalidArgument;
  if (isRefused || (wanted && caller?.namespace && caller.namespace !== wanted))
    return (
      <NoAccess
        namespace={wanted}
        isUnbound={reason === "NO_BINDING"}
        unverified={unverified}
        onSignOut={kind && leave}
      />
    );
  if (caller?.role === Role.AGENT) return <AgentToken principal={caller.principal} onSignOut={leave} />;
  if (!caller || namespace !== stated || namespace === "")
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
      <Frame place={place} onSignOut={kind && leave} />
    </SessionContext.Provider>
  );
}
