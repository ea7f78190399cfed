import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import type { Live } from "../core/live.js";
import type { TlsIdentity } from "../server/shared/listener.js";
import { type Following, followFiles } from "./setting-file.js";

function orElse<T>(problem: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(code ? `${problem} (${code})` : problem);
  }
}

/** A port with a wrong pair would listen, and fail every handshake. */
function checkedPair(cert: Buffer, key: Buffer): TlsIdentity {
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

export function readTlsIdentity(
  certFile: string | undefined,
  keyFile: string | undefined,
  following: Following | undefined,
): Live<TlsIdentity> | undefined {
  if (certFile === undefined && keyFile === undefined) return undefined;
  if (certFile === undefined || keyFile === undefined)
    throw new Error("--tls-cert and --tls-key go together; give both");
  const paths = { "--tls-cert": certFile, "--tls-key": keyFile };
  return followFiles(paths, ([cert, key]) => checkedPair(cert as Buffer, key as Buffer), following);
}
