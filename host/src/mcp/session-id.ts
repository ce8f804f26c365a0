// A session's id holds all that the host needs to resume the session, since the host ends with the browser and many
// clients never initialize twice. It is signed, so it works only with the token that opened it.
import { createHmac, randomUUID } from 'node:crypto';
import { digest, matchesDigest } from '../crypto.ts';
import type { Credential } from '../http/credentials.ts';
import type { ClientInfo } from './server.ts';

const SIGNATURE_CHARS = 22;

export interface SessionInfo extends ClientInfo {
  sessionId: string;
  agentId: string;
}

function signed(content: string, { tokenDigest }: Credential): string {
  return `${content}.${createHmac('sha256', tokenDigest).update(content).digest('base64url').slice(0, SIGNATURE_CHARS)}`;
}

export function newSession(client: ClientInfo, credential: Credential): SessionInfo {
  const agentId = randomUUID();
  const content = [agentId, Buffer.from(client.name).toString('base64url'), Number(client.hasRoots)].join('.');
  return { ...client, agentId, sessionId: signed(content, credential) };
}

/** Undefined if no host gave this id to this credential. */
export function parseSessionId(sessionId: string, credential: Credential): SessionInfo | undefined {
  const content = sessionId.slice(0, -SIGNATURE_CHARS - 1);
  if (!matchesDigest(sessionId, digest(signed(content, credential)))) return undefined;
  const [agentId = '', name = '', hasRoots] = content.split('.');
  return { sessionId, agentId, name: Buffer.from(name, 'base64url').toString(), hasRoots: hasRoots === '1' };
}
