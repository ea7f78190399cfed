import type { MessageInitShape } from "@bufbuild/protobuf";
import { type BindingSchema, Role } from "../../src/gen/caproute/v1/token_pb.js";
import { type Address, connect } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";
import type { TestIssuer } from "../support/issuer.js";

export type BindingFields = Exclude<MessageInitShape<typeof BindingSchema>, { $typeName: string }>;

/** Puts the binding `team`, which makes a caller of each JWT whose `team` claim is the namespace's name. */
export async function bind(root: Fleet, { url }: Pick<TestIssuer, "url">, fields: BindingFields = {}): Promise<void> {
  const usual = { name: "team", claims: { team: root.namespace }, role: Role.CALLER, principal: "user:{sub}" };
  await root.tokens.putBinding({ binding: { issuer: url, ...usual, ...fields } });
}

/** Clients that send a new JWT, which that binding matches. */
export async function signIn(server: Address, issuer: TestIssuer, root: Fleet, claims: object = {}) {
  const token = await issuer.sign({ sub: "ana", team: root.namespace, ...claims });
  return { ...fleetOf(connect(server, { token, namespace: root.namespace })), token };
}
