import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { TokenService } from "../../../gen/caproute/v1/token_pb.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, Time } from "../../ui/marks.js";
import { BindingDialog, OwnBindingNotice } from "./binding-dialog.js";
import { claimLines } from "./claims.js";
import { NamedList } from "./named-list.js";
import { Access, NoTokensNotice } from "./terms.js";

export function Bindings(): JSX.Element {
  return (
    <>
      <NoTokensNotice />
      <NamedList
        kind="binding"
        label="Bindings"
        lead="Roles for the people and workloads that bring a JWT. The first that matches applies."
        method={TokenService.method.listBindings}
        rowsOf={(page) => page.bindings}
        filters={[{ kind: "text", name: "q", label: "Search bindings", placeholder: "Part of a name or claim" }]}
        empty={<Empty title="No bindings yet">Add one to let people sign in at your identity provider.</Empty>}
        columns={[
          {
            title: "Matches",
            cell: ({ issuer, claims }) => (
              <>
                <Chips items={claimLines(claims)} />
                <p class="muted">{issuer}</p>
              </>
            ),
          },
          {
            title: "Principal",
            cell: ({ principal, description }) => (
              <>
                <code>{principal}</code>
                <p class="muted">{description}</p>
              </>
            ),
          },
          { title: "Access", cell: (binding) => <Access terms={binding} /> },
          {
            title: "Expires",
            kind: "tight",
            cell: ({ expireTime }) =>
              expireTime ? (
                <>
                  <Time at={expireTime} /> {timestampMs(expireTime) <= Date.now() && <Badge>expired</Badge>}
                </>
              ) : (
                "never"
              ),
          },
        ]}
        Dialog={BindingDialog}
        deleter={({ name, etag }) => (
          <ConfirmButton
            label="Delete"
            subject={`binding ${name}`}
            method={TokenService.method.deleteBinding}
            request={{ bindingName: name, etag }}
          >
            <OwnBindingNotice name={name} />
            <p>Its JWTs fall to the next binding that matches them, or lose their access.</p>
          </ConfirmButton>
        )}
      />
    </>
  );
}
