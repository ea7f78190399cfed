import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratchDirectory } from "../support/scratch.js";

/** The files of a new self-signed certificate for 127.0.0.1 and any other names, such as `DNS:a.test`. It needs openssl. */
export function selfSigned(...others: string[]): { tlsCert: string; tlsKey: string } {
  const cwd = scratchDirectory();
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem";
  const names = `-subj /CN=localhost -addext subjectAltName=${["IP:127.0.0.1", "DNS:localhost", ...others]}`;
  execFileSync("openssl", `req -x509 -days 1 -out cert.pem ${key} ${names}`.split(" "), { cwd, stdio: "ignore" });
  return { tlsCert: join(cwd, "cert.pem"), tlsKey: join(cwd, "key.pem") };
}
