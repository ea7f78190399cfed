import type { JSX } from "preact";
import { useState } from "preact/hooks";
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
    const { agent } = await api.agents.putAgent({ agent: { name, group }, createOnly: true });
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
