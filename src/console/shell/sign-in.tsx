import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { SIGN_IN_PATH, type SignInOffer } from "../../core/sign-in-offer.js";
import { credentialKind, signInAt, signInWithToken } from "../data/credential.js";
import { useAnswer } from "../data/use-read.js";
import logo from "../logo.svg";
import { TextField } from "../ui/field.js";
import { plainWords } from "../ui/form/words.js";
import { Notice } from "../ui/loaded.js";

interface SignInProps {
  /** Why the last token or sign-in did not get in. */
  readonly error: string | undefined;
  onChange(): void;
}

async function readOffers(call: RequestInit): Promise<SignInOffer[]> {
  return (await (await fetch(SIGN_IN_PATH, call)).json()).issuers;
}

export function SignIn({ error, onChange }: SignInProps): JSX.Element {
  const [token, setToken] = useState("");
  const offers = useAnswer(["", [], SIGN_IN_PATH], readOffers).data ?? [];
  const [leavingError, setLeavingError] = useState<string>();
  const [tokenError, issuerError] = credentialKind() === "token" ? [error, undefined] : [undefined, error];
  const notice = leavingError ?? issuerError;
  const unsendable = /[^!-~]/.test(token.trim());
  function submit(event: Event): void {
    event.preventDefault();
    if (unsendable) return;
    signInWithToken(token.trim());
    onChange();
  }
  return (
    <main class="gate">
      <form class="card stack padded" onSubmit={submit}>
        <h1 class="brand">
          <img src={logo} alt="" /> Sign in to caproute
        </h1>
        {notice && <Notice tone="bad">{notice}</Notice>}
        {offers.map((offer) => (
          <button
            key={offer.url}
            type="button"
            class="primary"
            onClick={() => signInAt(offer).catch((failure: Error) => setLeavingError(failure.message))}
          >
            Continue with {offer.url.replace(/^https?:\/\/|\/$/g, "")}
          </button>
        ))}
        <TextField
          label="Token"
          type="password"
          value={token}
          onValue={setToken}
          error={
            unsendable
              ? "A token has no spaces or accents. Paste it again."
              : tokenError && plainWords({ message: tokenError, field: "" })
          }
          help="It stays in this tab. An admin can make one under Settings."
          required
        />
        <button type="submit" class={offers.length > 0 ? undefined : "primary"}>
          Sign in
        </button>
      </form>
    </main>
  );
}
