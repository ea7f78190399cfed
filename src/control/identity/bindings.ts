import { timestampMs } from "@bufbuild/protobuf/wkt";
import { boundedText, timestampOf } from "../../api/fields.js";
import type { NamedResource, Names } from "../../api/resource/declaration.js";
import { pageByText } from "../../api/resource/read.js";
import { READERS } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { canonical, normaliseName } from "../../core/capability/normalise.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { compareText, quote } from "../../core/words.js";
import { type Binding, BindingSchema, Role } from "../../gen/caproute/v1/token_pb.js";
import { BindingEntity, type BindingRow } from "../../store/entities/bindings.js";
import { bindingWarnings, checkBindings } from "./binding-checks.js";
import { claimsIn, normaliseTemplate } from "./principal-template.js";
import { LAST_TIME, termsOf } from "./token.js";

const MOST_CLAIMS = 16;
const LONGEST_TEXT = 512;

function issuerOf(text: string, field: string): string {
  if (!/^https?:\/\/\S+$/.test(boundedText(text, field, LONGEST_TEXT)) || !URL.canParse(text))
    throw invalid(field, `${quote(text)} is not a URL; give the JWT's iss, such as https://accounts.google.com`);
  return text;
}

function claimsOf({ claims }: Binding, field: string): BindingRow["claims"] {
  const entries = Object.entries(claims);
  if (entries.length > MOST_CLAIMS) throw invalid(field, `has ${entries.length} entries; give at most ${MOST_CLAIMS}`);
  for (const [name, pattern] of entries) {
    if (boundedText(name, field, 128) === "" || name !== name.trim())
      throw invalid(field, `${quote(name)} is not a claim's name; give one such as sub`);
    if (boundedText(pattern, field, LONGEST_TEXT) === "")
      throw invalid(field, `has no pattern for ${quote(name)}; give one, or leave the claim out`);
  }
  if (!entries.some(([name, pattern]) => name !== "iss" && /[^*]/.test(pattern)))
    throw invalid(field, "would match every JWT of the issuer; give a claim that narrows them, such as sub or groups");
  return entries.sort(([a], [b]) => compareText(a, b));
}

function bindingOf(binding: Binding, field: string): BindingRow {
  const name = normaliseName(binding.name, `${field}.name`);
  const issuer = issuerOf(binding.issuer, `${field}.issuer`);
  const claims = claimsOf(binding, `${field}.claims`);
  const terms = termsOf(binding, `${field}.`, "oidc:{sub}");
  const template = normaliseTemplate(binding.principal, `${field}.principal`);
  const holdsClaims = claimsIn(template).length > 0;
  if (holdsClaims && terms.role === "AGENT")
    throw invalid(`${field}.principal`, `${quote(template)} lets a claim choose the group; name it, as in agent:coder`);
  const expireTime = binding.expireTime ? timestampMs(binding.expireTime) : null;
  if (expireTime !== null && (expireTime < 0 || expireTime > LAST_TIME))
    throw invalid(`${field}.expire_time`, "is not in the years 1970 to 9999; leave it out for never");
  return { name, issuer, claims, ...terms, principal: holdsClaims ? template : terms.principal, expireTime };
}

export const bindings: NamedResource<BindingRow, typeof BindingSchema> & Names<"binding"> = {
  kind: "binding",
  key: "name",
  schema: BindingSchema,
  home: { entity: BindingEntity, checkUnused: null },
  fields: {
    name: "identity",
    issuer: "shown",
    claims: "shown",
    role: "shown",
    principal: "shown",
    actAs: "shown",
    maxPriority: "shown",
    maxLeases: "shown",
    share: "shown",
    builder: "shown",
    expireTime: "shown",
    description: "shown",
  },
  inWords: ({ claims, expireTime }) => ({
    claims: claims.map(([name, pattern]) => `${name.includes("=") ? JSON.stringify(name) : name}=${pattern}`),
    expireTime: expireTime === null ? null : new Date(expireTime).toISOString(),
  }),
  readers: READERS,
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: (name, field) =>
    new Rejection("BINDING_NOT_FOUND", `binding ${quote(name)} does not exist; list the bindings for their names`, {
      field,
    }),
  related: () => undefined,
  message: (row) => ({
    name: row.name,
    issuer: row.issuer,
    claims: Object.fromEntries(row.claims),
    role: Role[row.role],
    principal: row.principal,
    actAs: [...row.actAs],
    maxPriority: row.maxPriority ?? undefined,
    maxLeases: row.maxLeases ?? undefined,
    share: row.share > 1 ? row.share : undefined,
    builder: row.builder,
    expireTime: timestampOf(row.expireTime),
    description: row.description,
  }),
  page: (context, request, asker) =>
    pageByText(context, bindings, request, asker, (row) =>
      [row.name, row.issuer, row.principal, row.description, ...row.claims.map((claim) => claim.join("="))].map(
        canonical,
      ),
    ),
  rowOf: bindingOf,
  check({ name, claims, principal, actAs }, _before, field) {
    checkClean(`${field}.`, { name, principal, act_as: actAs });
    for (const text of claims.flat()) checkClean(`${field}.`, { claims: text });
  },
  checkTogether: checkBindings,
  review: (row, _fleet, _field, { issuers }) => bindingWarnings(row, issuers),
};
