import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { ConnectError } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type CreateTokenRequest, type CreateTokenResponse, TokenService } from "../../../gen/caproute/v1/token_pb.js";
import { ErrorInfoSchema } from "../../../gen/google/rpc/error_details_pb.js";
import type { Api } from "../../data/api.js";
import { SelectField } from "../../ui/field.js";
import { TimeField, timeOf } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { TermFields, termsOf, termValues } from "./terms.js";

const DAY_MS = 86_400_000;
const MOST_LOST = 20;
const LIFETIMES = [
  ["1", "In a day"],
  ["30", "In 30 days"],
  ["365", "In a year"],
  ["set", "At a set time"],
  ["", "Never"],
] as const;

/**
 * A token whose answer was lost has a secret that nobody knows, so it is revoked and another is made. That one's request
 * id follows from the first, so that it is found too if its own answer is lost.
 */
async function replaceLost(api: Api, request: CreateTokenRequest, left = MOST_LOST): Promise<CreateTokenResponse> {
  try {
    return await api.tokens.createToken(request);
  } catch (error) {
    const tokenId = ConnectError.from(error).findDetails(ErrorInfoSchema)[0]?.metadata.token_id;
    if (!tokenId || left === 0) throw error;
    await api.tokens.revokeToken({ tokenId });
    return replaceLost(api, { ...request, requestId: `after-${tokenId}` }, left - 1);
  }
}

export function TokenDialog({
  onMade,
  onClose,
}: {
  onMade(made: CreateTokenResponse): void;
  onClose(): void;
}): JSX.Element {
  const [openedAt] = useState(Date.now);
  const inDays = (days: string) => (days ? timestampFromMs(openedAt + Number(days) * DAY_MS) : undefined);
  return (
    <Form
      kind="token"
      submit="Create"
      valuesOf={() => ({ ...termValues(), days: "", expireTime: "" })}
      method={TokenService.method.createToken}
      request={(values, { draftId }) => ({
        ...termsOf(values),
        expireTime: values.days === "set" ? timeOf(values.expireTime) : inDays(values.days),
        requestId: draftId,
      })}
      recognise={(api, request) => replaceLost(api, request)}
      onSaved={onMade}
      onClose={onClose}
    >
      {(fields) => (
        <>
          <TermFields fields={fields} help="Whom it acts as, such as app:billing." />
          <SelectField label="Expires" options={LIFETIMES} {...fields.bind("days")} />
          {fields.values.days === "set" && <TimeField label="Expires at" required {...fields.bind("expireTime")} />}
        </>
      )}
    </Form>
  );
}
