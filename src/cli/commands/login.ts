import { Command } from "commander";
import type { SignInOffer } from "../../core/sign-in-offer.js";
import { TokenService } from "../../gen/caproute/v1/token_pb.js";
import type { Login } from "../../sdk/login.js";
import { examples } from "../shared/arguments.js";
import { accessOf, connect } from "../shared/connection.js";
import { messageOf } from "../shared/failure.js";
import { abridged, printLines, printProgress, printValue, printWarnings } from "../shared/output.js";
import { replaceLogin } from "../shared/stored-login.js";

function choose(offers: readonly SignInOffer[], wanted: string | undefined): SignInOffer {
  const bare = (url: string): string => url.replace(/\/$/, "");
  const [offer, other] = offers.filter(({ url }) => wanted === undefined || bare(url) === bare(wanted));
  if (offer && !other) return offer;
  const problem = offer ? "has several issuers" : `has no sign-in at ${wanted}`;
  throw new Error(`the server ${problem}; give --issuer one of ${offers.map(({ url }) => url).join(", ")}`);
}

async function deviceFlow(offer: SignInOffer, server: string): Promise<Login> {
  const oidc = await import("openid-client");
  const { loginOf, Refused, requestOf, resourceOf, withIssuer } = await import("../../sdk/login.js");
  return withIssuer(offer, async (issuer) => {
    if (!issuer.serverMetadata().device_authorization_endpoint)
      throw new Refused(`${offer.url} has no device flow; turn it on there, or use a token`);
    const device = await oidc.initiateDeviceAuthorization(issuer, requestOf(offer, issuer));
    printProgress(`${server} asks for a token from ${offer.url}, for the audience ${offer.audience}.`);
    printProgress(`Open ${device.verification_uri_complete ?? device.verification_uri}`);
    printProgress(`and confirm the code ${device.user_code}`);
    const signal = AbortSignal.timeout(1_000 * device.expires_in);
    const tokens = await oidc
      .pollDeviceAuthorizationGrant(issuer, device, resourceOf(offer), { signal })
      .catch((error) => {
        throw signal.aborted ? new Refused('the code was not confirmed in time; run "caproute login" again') : error;
      });
    return loginOf(offer, tokens);
  });
}

async function login({ issuer }: { issuer?: string }, command: Command): Promise<void> {
  const target = accessOf(command);
  const { baseUrl: server, ca } = target;
  const { json, callTimeoutMs } = connect(command);
  const { offersAt } = await import("../shared/sign-in-offers.js");
  const made = await deviceFlow(choose(await offersAt(server, ca, callTimeoutMs), issuer), server);
  // The login before it is not revoked: at some issuers the two share a grant, and both would end.
  await replaceLogin(server, made);
  if (!made.refreshToken) printWarnings(["the issuer gave no refresh token, so this login ends when its token does"]);
  const { token, tokenFile } = command.optsWithGlobals<{ token?: string; tokenFile?: string }>();
  if ((token ?? tokenFile) !== undefined)
    printWarnings(["a token is set, and commands send it in place of this login; unset CAPROUTE_TOKEN or its file"]);
  const { client } = connect(command, { ...target, token: made.token });
  const { principal, namespaces } = await client(TokenService)
    .getCaller({})
    .catch((error: unknown) => {
      throw new Error(`you are logged in, but ${server} does not let you in: ${messageOf(error)}`);
    });
  if (json) printValue({ server, issuer: made.offer.url, principal, namespaces });
  else
    printLines(
      `Logged in to ${server} as ${principal}, with a role in ${abridged(namespaces, 10)}.`,
      ...(namespaces.includes("default") ? [] : ["Name the namespace with --namespace or CAPROUTE_NAMESPACE."]),
    );
}

async function logout(_options: object, command: Command): Promise<void> {
  const { baseUrl: server, json } = connect(command);
  const ended = await replaceLogin(server, undefined);
  if (ended) {
    const { revoke } = await import("../../sdk/login.js");
    await revoke(ended).catch((error: Error) => printWarnings([`the refresh token was not revoked: ${error.message}`]));
  }
  if (json) printValue({ server, loggedOut: ended !== undefined });
  else printLines(ended ? `Logged out of ${server}.` : `You are not logged in to ${server}.`);
}

export function loginCommand(): Command {
  return new Command("login")
    .summary("sign in at the server's issuer")
    .description("Shows a code to confirm in a browser. Later commands to this server use the login, and renew it.")
    .option("--issuer <url>", "which issuer, if the server has several")
    .addHelpText("after", examples("login --server https://caproute.example.com"))
    .action(login);
}

export function logoutCommand(): Command {
  return new Command("logout")
    .summary("end the login to a server")
    .description("Deletes the stored login to this server, and has its issuer revoke it.")
    .addHelpText("after", examples("logout --server https://caproute.example.com"))
    .action(logout);
}
