import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Role } from "../../gen/caproute/v1/token_pb.js";
import { createApi, type Problem } from "../data/api.js";
import { usePlace } from "../data/place.js";
import { type Session, SessionContext } from "../data/session.js";
import { useQuery } from "../data/use-query.js";
import { Loaded } from "../ui/loaded.js";
import { Frame } from "./frame.js";
import { SignIn } from "./sign-in.js";

// Session storage, so that the token goes when the tab does.
const TOKEN_KEY = "caproute.token";

export function App(): JSX.Element {
  const place = usePlace();
  const [token, setToken] = useState(() => sessionStorage.getItem(TOKEN_KEY) ?? "");
  const [lost, setLost] = useState<Problem>();
  const report = (problem: Problem | undefined): void => setLost(problem?.lost ? problem : undefined);
  const who = useQuery((call) => createApi("", token, report).tokens.getCaller({}, call), [token], { everyMs: 3_000 });
  const caller = who.pending ? undefined : who.data;
  const namespace = caller?.namespace || place.query.get("ns") || "default";
  const api = useMemo(() => createApi(namespace, token, report), [namespace, token]);

  function changeToken(next: string): void {
    if (next === "") sessionStorage.removeItem(TOKEN_KEY);
    else sessionStorage.setItem(TOKEN_KEY, next);
    setToken(next);
  }

  if (who.problem?.code === Code.Unauthenticated)
    return <SignIn error={token === "" ? undefined : who.problem.message} onToken={changeToken} />;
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
      <Frame place={place} lost={lost} onSignOut={token === "" ? undefined : () => changeToken("")} />
    </SessionContext.Provider>
  );
}
