// What a token and a binding both give: a role, a principal and limits.
import type { JSX } from "preact";
import { AuthMode, type Binding, Role, type Token, TokenService } from "../../../gen/caproute/v1/token_pb.js";
import { useRead } from "../../data/use-read.js";
import { CheckField, SelectField, TextField } from "../../ui/field.js";
import { ListField, NumberField, numberOf } from "../../ui/form/fields.js";
import type { Fields } from "../../ui/form/form.js";
import { Notice } from "../../ui/loaded.js";
import { Chips, wordsOf } from "../../ui/marks.js";

const ROLES = [
  ["CALLER", "Caller: asks for work"],
  ["AGENT", "Agent: does work"],
  ["VIEWER", "Viewer: only reads"],
  ["ADMIN", "Admin: may do everything"],
] as const;

export function termValues(terms?: Binding) {
  return {
    role: Role[terms?.role ?? Role.CALLER],
    principal: terms?.principal ?? "",
    actAs: terms?.actAs ?? [],
    builder: terms?.builder ?? false,
    maxPriority: String(terms?.maxPriority ?? ""),
    maxLeases: String(terms?.maxLeases ?? ""),
    share: String(terms?.share ?? ""),
    description: terms?.description ?? "",
  };
}
type TermValues = ReturnType<typeof termValues>;

/** Only what the form shows for the role is sent. */
export function termsOf(values: TermValues) {
  const role = Role[values.role as keyof typeof Role];
  return {
    role,
    principal: values.principal.trim(),
    actAs: role === Role.CALLER ? values.actAs : [],
    builder: role === Role.AGENT && values.builder,
    description: values.description,
    ...(role !== Role.VIEWER && {
      maxPriority: numberOf(values.maxPriority),
      maxLeases: numberOf(values.maxLeases),
      share: numberOf(values.share),
    }),
  };
}

export function TermFields({
  fields,
  help,
}: {
  fields: Pick<Fields<TermValues>, "values" | "bind">;
  help: string;
}): JSX.Element {
  const { values, bind } = fields;
  const { role } = values;
  return (
    <>
      <div class="columns">
        <SelectField label="Role" options={ROLES} {...bind("role")} />
        <TextField
          label="Principal"
          code
          required={role === "AGENT"}
          help={role === "AGENT" ? "Its group, as agent:<group>." : help}
          {...bind("principal")}
        />
      </div>
      {role === "CALLER" && (
        <ListField label="May also act as" help="Optional. Patterns, apart by lines or commas." {...bind("actAs")} />
      )}
      {role === "AGENT" && <CheckField label="Builder: may ask for schedules and subscriptions" {...bind("builder")} />}
      {role !== "VIEWER" && (
        <div class="columns">
          <NumberField label="Highest priority" placeholder="Any" {...bind("maxPriority")} />
          <NumberField label="Most leases at once" placeholder="Any" min={1} {...bind("maxLeases")} />
          <NumberField label="Turns in the queue" placeholder="1" min={1} max={1_000} {...bind("share")} />
        </div>
      )}
      <TextField label="Description" {...bind("description")} />
    </>
  );
}

export function Access({ terms }: { terms: Token | Binding }): JSX.Element {
  const { role, builder, actAs, maxPriority, maxLeases, share = 1 } = terms;
  return (
    <>
      {wordsOf(Role[role])}
      {builder && ", builder"}
      {actAs.length > 0 && (
        <p class="muted">
          acts as <Chips items={actAs} most={4} />
        </p>
      )}
      {maxPriority !== undefined && <p class="muted">priority up to {maxPriority}</p>}
      {maxLeases !== undefined && <p class="muted">leases up to {maxLeases}</p>}
      {share > 1 && <p class="muted">{share} turns in the queue</p>}
    </>
  );
}

export function useCaller(): { tokenId?: string; binding?: string; checksTokens: boolean } {
  const { data } = useRead(TokenService.method.getCaller, {});
  return { tokenId: data?.tokenId, binding: data?.binding, checksTokens: data?.authMode !== AuthMode.NONE };
}

export function NoTokensNotice(): JSX.Element | null {
  return useCaller().checksTokens ? null : (
    <Notice tone="warn">
      This server checks no tokens, so everyone who reaches it is an admin. What you set here counts only once it is
      started with <code>--auth token</code>.
    </Notice>
  );
}
