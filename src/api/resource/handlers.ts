import type { DescMessage, MessageInitShape } from "@bufbuild/protobuf";
import type { Transaction } from "../../store/transaction.js";
import type { Role } from "../caller.js";
import type { Context } from "../context.js";
import { required } from "../fields.js";
import type { Paging } from "../paging.js";
import { ADMINS, type Call } from "../service.js";
import type { NamedResource, Names, Resource } from "./declaration.js";
import { checkReadable, putting, type Tagged } from "./put.js";
import { getResource, messagesOf } from "./read.js";
import { commit, deletion } from "./write.js";

// The types spell out the names that the contract must have, so an RPC or a field that it lacks does not compile.

type Verb<Name extends string, Request, Reply> = Record<
  Name,
  { readonly roles: readonly Role[]; readonly handle: (request: Request, call: Call) => Promise<Reply> }
>;

type Naming<Kind extends string, Key extends string> = Record<`${Kind}${Capitalize<Key>}`, string>;

type Standard<Kind extends string, Key extends string, Message> = Verb<
  `get${Capitalize<Kind>}`,
  Naming<Kind, Key>,
  Record<Kind, Message>
> &
  Verb<`list${Capitalize<Kind>}s`, Paging, Record<`${Kind}s`, Message[]>> &
  Verb<`delete${Capitalize<Kind>}`, Naming<Kind, Key> & { etag: string }, Record<never, never>>;

type Put<Kind extends string, Schema extends DescMessage> = Verb<
  `put${Capitalize<Kind>}`,
  { [_ in Kind]?: Tagged<Schema> | undefined } & { createOnly: boolean },
  Record<Kind, MessageInitShape<Schema>>
>;

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** Get, List and Delete. For the kind `rule` they are GetRule, ListRules and DeleteRule. */
export function resourceHandlers<
  Kind extends string,
  Key extends string,
  Row extends object,
  Schema extends DescMessage,
  Related,
>(
  context: Context,
  resource: Resource<Row, Schema, Related> & Names<Kind, Key>,
): Standard<Kind, Key, MessageInitShape<Schema>> {
  const { kind, readers: roles } = resource;
  const name = capitalised(kind);
  const keyText = (request: Record<string, string>): string => request[kind + capitalised(resource.key)] ?? "";
  const get = async (request: Record<string, string>, call: Call) => ({
    [kind]: await getResource(context, resource, keyText(request), call),
  });
  const list = async (request: Paging, call: Call) => {
    const { items, ...page } = await resource.page(context, request, call);
    return { [`${kind}s`]: await messagesOf(context, resource, call, items), ...page };
  };
  const remove = (request: Record<string, string>, call: Call) =>
    commit(context, resource, call, deletion(resource, keyText(request), call.caller, request.etag), () => ({}));
  return {
    [`get${name}`]: { roles, handle: get },
    [`list${name}s`]: { roles, handle: list },
    [`delete${name}`]: { roles: ADMINS, handle: remove },
  } as Standard<Kind, Key, MessageInitShape<Schema>>;
}

/** Get, List, Delete and Put. */
export function namedResourceHandlers<Kind extends string, Row extends object, Schema extends DescMessage>(
  context: Context,
  resource: NamedResource<Row, Schema> & Names<Kind>,
): Standard<Kind, "name", MessageInitShape<Schema>> & Put<Kind, Schema> {
  const { kind } = resource;
  const handle = (request: Record<Kind, Tagged<Schema>> & { createOnly: boolean }, call: Call) => {
    const options = { field: kind, caller: call.caller, limits: context.limits, createOnly: request.createOnly };
    const edit = putting(resource, required<Tagged<Schema>>(request[kind], kind), options);
    const puts = { edits: [edit], prunes: false, caller: call.caller, limits: context.limits };
    const check = (transaction: Transaction) => resource.checkTogether?.(transaction, puts);
    return commit(context, resource, call, { ...edit, check }, ({ draft }) => ({
      [kind]: checkReadable(resource, edit.row, draft, call.caller, kind),
      warnings: resource.review(edit.row, draft.fleet, kind, context),
    }));
  };
  const put = { [`put${capitalised(kind)}`]: { roles: ADMINS, handle } } as unknown as Put<Kind, Schema>;
  return { ...resourceHandlers<Kind, "name", Row, Schema, undefined>(context, resource), ...put };
}
