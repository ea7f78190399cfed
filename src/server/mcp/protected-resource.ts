// How an MCP client finds out where to sign in: https://www.rfc-editor.org/rfc/rfc9728
import { advertised, type Issuer } from "../../api/issuer.js";
import { Rejection } from "../../core/rejection.js";
import { DEFAULT_SCOPES, OFFLINE_ACCESS } from "../../core/sign-in-offer.js";
import { ownAddress } from "../http/own-address.js";
import { httpStatusOf } from "../http/problem.js";
import { documentRoute, type Route } from "../http/route.js";

const METADATA = "/.well-known/oauth-protected-resource";

function metadataOf(issuers: readonly Issuer[], address: string, path: string): object {
  // Clients take the first issuer, and ask it for all these scopes. They add offline_access if they can use it.
  const { audience = "", scopes = DEFAULT_SCOPES } = issuers[0] ?? {};
  return {
    // Clients ask for a token for this, and accept only the endpoint or an address above it.
    resource: audience.replace(/\/$/, "") === address ? audience : address + path,
    resource_name: "caproute",
    authorization_servers: issuers.map(({ url }) => url),
    scopes_supported: scopes.filter((scope) => scope !== OFFLINE_ACCESS),
    bearer_methods_supported: ["header"],
  };
}

/** The route, whose 401 now points at its metadata, and the routes of that. Without an issuer there is none. */
export function protectedResource(route: Route, issuers: readonly Issuer[], publicUrl: string | undefined): Route[] {
  if (issuers.length === 0) return [route];
  const handle: Route["handle"] = async (request, response) => {
    try {
      await route.handle(request, response);
    } catch (error) {
      if (error instanceof Rejection && httpStatusOf(error) === 401 && !response.headersSent) {
        const metadata = JSON.stringify(ownAddress(request, publicUrl) + METADATA + route.path);
        const fault = request.headers.authorization ? ', error="invalid_token"' : "";
        response.setHeader("www-authenticate", `Bearer resource_metadata=${metadata}${fault}`);
      }
      throw error;
    }
  };
  return [
    { ...route, handle },
    ...[METADATA + route.path, METADATA].map((path) => ({
      ...documentRoute(path, (request) => metadataOf(advertised(issuers), ownAddress(request, publicUrl), route.path)),
      anyOrigin: true as const,
    })),
  ];
}
