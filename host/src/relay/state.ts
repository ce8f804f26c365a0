// What a relay keeps between runs: its certificate and its pairing.
import { X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import tls from 'node:tls';
import { generate } from 'selfsigned';
import * as z from 'zod';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { readState, readText, writeState } from '../state/files.ts';
import { homePath } from '../state/home.ts';

const TEN_YEARS_MS = 3650 * 24 * 3600_000;

const certificateSchema = z.object({ cert: z.string(), key: z.string() });
export type Certificate = z.infer<typeof certificateSchema>;

const storedPairingSchema = z.object({
  id: z.string(),
  agentToken: z.string(),
  hostDigest: z.string(),
  url: z.string(),
});
export type StoredPairing = z.infer<typeof storedPairingSchema>;

const pairingFile = (): string => homePath('relay', 'pairing.json');

export function readPairing(): StoredPairing | undefined {
  return readState(pairingFile(), storedPairingSchema);
}

export function savePairing(paired: StoredPairing | undefined): void {
  if (paired) writeState(pairingFile(), paired);
  else fs.rmSync(pairingFile(), { force: true });
}

export async function selfSignedCertificate(): Promise<Certificate> {
  const file = homePath('relay', 'certificate.json');
  const kept = readState(file, certificateSchema);
  if (kept) return kept;
  const made = await generate([{ name: 'commonName', value: 'Tabwire relay' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notAfterDate: new Date(Date.now() + TEN_YEARS_MS),
  });
  const certificate = { cert: made.cert, key: made.private };
  writeState(file, certificate);
  return certificate;
}

export function givenCertificate(certFile: string, keyFile: string): Certificate {
  try {
    const certificate = { cert: readText(certFile), key: readText(keyFile) };
    tls.createSecureContext(certificate);
    return certificate;
  } catch (error) {
    throw new TabwireError(`The certificate cannot be used (${messageOf(error)}). Give a PEM certificate and its key.`);
  }
}

export function fingerprintOf({ cert }: Certificate): string {
  return new X509Certificate(cert).fingerprint256;
}
