import { Code, ConnectError } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { problemOf } from "../../data/api.js";
import { go } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { Dialog } from "../../ui/dialog.js";
import { TextField } from "../../ui/field.js";

export function AddDialog({ onClose }: { onClose(): void }): JSX.Element {
  const { api } = useSession();
  const action = useAction();
  const [name, setName] = useState("");
  const [group, setGroup] = useState("");
  async function write(): Promise<void> {
    // PutAgent would replace a namesake, and so wipe its patterns.
    const existing = await api.agents.getAgent({ agentName: name }).catch((error: unknown) => {
      if (problemOf(error).code !== Code.NotFound) throw error;
    });
    if (existing) throw new ConnectError("An agent of that name exists; choose another.", Code.AlreadyExists);
    const { agent } = await api.agents.putAgent({ agent: { name, group } });
    go(["agents", agent?.name ?? name]);
  }
  return (
    <Dialog title="Add agent" submit={{ label: "Add", action, write }} onClose={onClose}>
      <TextField label="Name" required value={name} onValue={setName} help="You give it capabilities next." />
      <TextField
        label="Group"
        value={group}
        onValue={setGroup}
        placeholder={name}
        help="Ties the instances of one agent together. It never changes."
      />
    </Dialog>
  );
}
