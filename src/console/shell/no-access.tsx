import type { JSX } from "preact";
import type { Api } from "../data/api.js";
import { hrefOf } from "../data/place.js";
import { useQuery } from "../data/use-query.js";

const MOST_LINKS = 20;

interface NoAccessProps {
  readonly api: Api;
  /** Empty if the address names none. */
  readonly namespace: string;
  onSignOut(): void;
}

/** For someone whom the issuer knows, and no binding does. */
export function NoAccess({ api, namespace, onSignOut }: NoAccessProps): JSX.Element {
  const own = useQuery((call) => api.tokens.getCaller({}, call), []).data?.namespaces ?? [];
  return (
    <main class="gate">
      <div class="card stack padded">
        <h1>You have no role {namespace ? `in ${namespace}` : "here"}</h1>
        <p>
          You are signed in, but no binding matches your account. Ask an admin for one: this page opens once there is.
        </p>
        {own.slice(0, MOST_LINKS).map((name) => (
          <a key={name} class="button" href={hrefOf([], { ns: name })}>
            Open {name}
          </a>
        ))}
        <button type="button" onClick={onSignOut}>
          Sign out
        </button>
      </div>
    </main>
  );
}
