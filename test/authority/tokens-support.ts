import type { MessageInitShape } from "@bufbuild/protobuf";
import type { CreateTokenRequestSchema } from "../../src/gen/caproute/v1/token_pb.js";
import { type Address, connect, freshNamespace } from "../support/clients.js";
import { type Fleet, fleetOf } from "../support/fleet.js";

export const ADMIN_TOKEN = "the-admin-token-of-a-test-server-0123456789";
export const WITH_TOKENS = { auth: "token", adminToken: ADMIN_TOKEN } as const;

export type TokenFields = MessageInitShape<typeof CreateTokenRequestSchema>;

/** Clients that send a new token and name no namespace. */
export interface Holder extends Fleet {
  readonly token: string;
  readonly tokenId: string;
}

/** A new namespace that allows everything, as the admin token sees it. */
export async function rootOf(server: Address): Promise<Fleet> {
  return fleetOf(await freshNamespace(server, { token: ADMIN_TOKEN }));
}

export async function issue(server: Address, admin: Fleet, fields: TokenFields): Promise<Holder> {
  const { token, tokenId } = await admin.tokens.createToken(fields);
  return { ...fleetOf(connect(server, { token })), token, tokenId };
}
