import type { JSX } from "preact";
import { useState } from "preact/hooks";
import logo from "../logo.svg";
import { TextField } from "../ui/field.js";

export function SignIn({ error, onToken }: { error: string | undefined; onToken(token: string): void }): JSX.Element {
  const [token, setToken] = useState("");
  const unsendable = /[^!-~]/.test(token.trim());
  function submit(event: Event): void {
    event.preventDefault();
    if (!unsendable) onToken(token.trim());
  }
  return (
    <main class="gate">
      <form class="card stack padded" onSubmit={submit}>
        <h1 class="brand">
          <img src={logo} alt="" /> Sign in to caproute
        </h1>
        <TextField
          label="Token"
          type="password"
          value={token}
          onValue={setToken}
          error={unsendable ? "A token has no spaces or accents. Paste it again." : error}
          help="It stays in this tab. An admin makes one with caproute tokens create."
          required
        />
        <button type="submit" class="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
