import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import { show } from "../../engine/checks.js";
import { FairlotError } from "../../engine/errors.js";
import { readPem } from "../../files/pem-file.js";
import { messageOf } from "../../system/failures.js";

export interface TlsFiles {
  certFile: string;
  keyFile: string;
}

export interface Tls {
  cert: string;
  key: string;
  /** The certificate's own file, if it has the root of its chain. */
  caFile: string | undefined;
  /** The first of these hosts that the certificate is for, or else its own first name. */
  nameAmong(hosts: readonly string[]): string | undefined;
}

export async function readTls({ certFile, keyFile }: TlsFiles): Promise<Tls> {
  const [cert, key] = [await readPem(certFile, "CERTIFICATE"), await readPem(keyFile, "PRIVATE KEY")];
  try {
    createSecureContext({ cert, key });
    const own = new X509Certificate(cert);
    if (!own.checkPrivateKey(createPrivateKey(key))) throw new Error("they do not belong together");
    const last = new X509Certificate(cert.slice(cert.lastIndexOf("-----BEGIN CERTIFICATE-----")));
    const isFor = (host: string): boolean => (isIP(host) ? own.checkIP(host) : own.checkHost(host)) !== undefined;
    return {
      ...{ cert, key },
      caFile: last.issuer === last.subject ? resolve(certFile) : undefined,
      nameAmong: (hosts) => hosts.find(isFor) ?? /(?:^|, )DNS:([\w.-]+)/.exec(own.subjectAltName ?? "")?.[1],
    };
  } catch (cause) {
    const message = `cannot use the certificate ${show(certFile)} with the key ${show(keyFile)}: ${messageOf(cause)}`;
    throw new FairlotError("INVALID_FILE", message, { cause });
  }
}
