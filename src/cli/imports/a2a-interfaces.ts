/** One way to reach an A2A agent. Empty text means that the card does not say. */
export interface CardInterface {
  readonly url: string;
  readonly protocolBinding: string;
  readonly protocolVersion: string;
  readonly tenant: string;
}

type Fields = Readonly<Record<string, unknown>>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}

/** The first of them that is text. */
export function textIn(...values: unknown[]): string {
  return values.find((value): value is string => typeof value === "string" && value !== "") ?? "";
}

/** The preferred one comes first. Version 1.0 lists them all; 0.x has `url`, and perhaps more. */
export function interfacesOf(json: unknown): CardInterface[] {
  const card = fieldsOf(json);
  const listed = listOf(card.supportedInterfaces ?? card.supported_interfaces).map((one) => ({
    url: textIn(one.url),
    protocolBinding: textIn(one.protocolBinding, one.protocol_binding),
    protocolVersion: textIn(one.protocolVersion, one.protocol_version),
    tenant: textIn(one.tenant),
  }));
  const older = [{ url: card.url, transport: card.preferredTransport }, ...listOf(card.additionalInterfaces)].map(
    ({ url, transport }) => ({
      url: textIn(url),
      protocolBinding: textIn(transport, "JSONRPC"),
      protocolVersion: "0.3",
      tenant: "",
    }),
  );
  return [...listed, ...older].filter(({ url }) => url !== "");
}
