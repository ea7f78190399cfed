import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Role } from "../../../gen/caproute/v1/token_pb.js";
import { linesOf } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { useForm } from "../../data/use-form.js";
import { Dialog } from "../../ui/dialog.js";
import { CheckField, SelectField, TextField } from "../../ui/field.js";

const DAY_MS = 86_400_000;
const ROLES = [
  [String(Role.CALLER), "Caller: asks for work"],
  [String(Role.AGENT), "Agent: does work"],
  [String(Role.VIEWER), "Viewer: only reads"],
  [String(Role.ADMIN), "Admin: may do everything"],
] as const;
const LIFETIMES = [
  ["1", "In a day"],
  ["30", "In 30 days"],
  ["365", "In a year"],
  ["", "Never"],
] as const;

const limitOf = (text: string): number | undefined => (text === "" ? undefined : Number(text));

export function TokenDialog({ onMade, onClose }: { onMade(secret: string): void; onClose(): void }): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    role: String(Role.CALLER),
    principal: "",
    actAs: "",
    description: "",
    days: "",
    maxPriority: "",
    maxLeases: "",
  });
  const [builder, setBuilder] = useState(false);
  const role: Role = Number(values.role);
  const asks = role === Role.CALLER || role === Role.AGENT;
  async function write(): Promise<void> {
    const { token } = await api.tokens.createToken({
      role,
      principal: values.principal.trim(),
      description: values.description,
      actAs: role === Role.CALLER ? linesOf(values.actAs) : [],
      builder: role === Role.AGENT && builder,
      expireTime: values.days ? timestampFromMs(Date.now() + Number(values.days) * DAY_MS) : undefined,
      ...(asks && { maxPriority: limitOf(values.maxPriority), maxLeases: limitOf(values.maxLeases) }),
    });
    onMade(token);
  }
  return (
    <Dialog title="New token" submit={{ label: "Create", action, write }} problemShown={problemShown} onClose={onClose}>
      <div class="columns">
        <SelectField label="Role" options={ROLES} {...bind("role")} />
        <SelectField label="Expires" options={LIFETIMES} {...bind("days")} />
      </div>
      <TextField
        label="Principal"
        code
        help={role === Role.AGENT ? "Its group, as agent:<group>." : "Whom it acts as, such as app:billing."}
        {...bind("principal")}
      />
      {role === Role.CALLER && (
        <TextField label="May also act as" help="Optional. One pattern a line." rows={2} code {...bind("actAs")} />
      )}
      {role === Role.AGENT && (
        <CheckField label="Builder: may ask for schedules and subscriptions" checked={builder} onValue={setBuilder} />
      )}
      {asks && (
        <div class="columns">
          <TextField label="Highest priority" type="number" placeholder="Any" {...bind("maxPriority")} />
          <TextField label="Most leases at once" type="number" placeholder="Any" {...bind("maxLeases")} />
        </div>
      )}
      <TextField label="Description" {...bind("description")} />
    </Dialog>
  );
}
