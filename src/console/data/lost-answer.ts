// What can be done about a write whose answer never came.
import { clone, create, type DescMessage, type DescMethodUnary, type MessageShape } from "@bufbuild/protobuf";
import { Code } from "@connectrpc/connect";
import { ChangeAction } from "../../gen/caproute/v1/admin_pb.js";
import { type Write, WriteSchema } from "../../gen/caproute/v1/audit_pb.js";
import { type Api, callMethod, problemOf } from "./api.js";

type Fields = Record<string, unknown>;

/**
 * A repeat is refused by its own first attempt: the etag has changed, the name is taken, or the thing is gone. If the
 * same write without its guards would change nothing, all is as was asked, and this gives the response that was lost.
 */
export async function earlierSuccess<I extends DescMessage, O extends DescMessage>(
  api: Api,
  method: DescMethodUnary<I, O>,
  request: MessageShape<I>,
): Promise<MessageShape<O> | undefined> {
  const call = WriteSchema.fields.find(({ message }) => message === method.input);
  if (!call) return undefined;
  const unguarded: Fields = clone(method.input, request);
  const field = method.input.fields.find(({ message }) => message && "etag" in message.field);
  const resource = field && (unguarded[field.localName] as Fields | undefined);
  Object.assign(unguarded, { etag: "", createOnly: false });
  if (resource) resource.etag = "";
  try {
    const write = { call: { case: call.localName, value: unguarded } } as Write;
    const { changes } = await api.audit.previewChange({ writes: [write], pageSize: 1 });
    if (changes.some(({ action }) => action !== ChangeAction.UNCHANGED)) return undefined;
  } catch (error) {
    const { code, lost } = problemOf(error);
    if (lost) throw error;
    return code === Code.NotFound && method.name.startsWith("Delete") ? create(method.output) : undefined;
  }
  const get = method.parent.methods.find(({ name }) => name === `Get${field?.message?.name}`);
  const id = get?.input.fields.find(({ name }) => name !== "namespace")?.localName;
  if (!field || !resource || !get || !id) return create(method.output);
  const stored: Fields = await callMethod(api, get as DescMethodUnary, { [id]: resource[id] || resource.name });
  return Object.assign(create(method.output), { [field.localName]: stored[field.localName] });
}
