import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Role } from "../../gen/caproute/v1/token_pb.js";
import type { Api } from "./api.js";

export interface Session {
  readonly api: Api;
  readonly namespace: string;
  readonly principal: string;
  readonly role: Role;
  /** May change things. */
  readonly isAdmin: boolean;
  /** May see the whole fleet: an admin or a viewer. */
  readonly isReader: boolean;
  /** May start tasks: an admin or a caller. */
  readonly mayDispatch: boolean;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a page was shown outside a session");
  return session;
}
