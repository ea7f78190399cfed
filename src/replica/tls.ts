import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import type { TlsIdentity } from "../server/shared/listener.js";
import { readSettingFile } from "./setting-file.js";

function orElse<T>(problem: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(code ? `${problem} (${code})` : problem);
  }
}

/** Checks the pair now, because a port with a wrong one starts and then fails every handshake. */
export function readTlsIdentity(certFile: string | undefined, keyFile: string | undefined): TlsIdentity | undefined {
  if (certFile === undefined && keyFile === undefined) return undefined;
  if (certFile === undefined || keyFile === undefined)
    throw new Error("--tls-cert and --tls-key go together; give both");
  const cert = readSettingFile("--tls-cert", certFile);
  const key = readSettingFile("--tls-key", keyFile);
  const certificate = orElse("--tls-cert holds no PEM certificate", () => new X509Certificate(cert.toString()));
  const privateKey = orElse("--tls-key holds no PEM private key without a passphrase", () =>
    createPrivateKey({ key, passphrase: "" }),
  );
  if (!certificate.checkPrivateKey(privateKey)) {
    throw new Error(
      "--tls-key is not the key of the first certificate in --tls-cert; give the pair, own certificate first",
    );
  }
  orElse("--tls-cert and --tls-key cannot be used for TLS", () => createSecureContext({ cert, key }));
  return { cert, key };
}
