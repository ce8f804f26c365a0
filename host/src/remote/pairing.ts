// What a relay and a host say to each other.

import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import { KiB } from '../../../protocol/limits.ts';
import { method } from '../../../protocol/rpc.ts';
import { MAX_NAME_CHARS } from '../agents.ts';
import { pinnedAddressSchema } from '../net/websocket.ts';

const PREFIX = 'tabwire-pair-';
export const MAX_RELAY_MESSAGE_BYTES = 64 * KiB;

const secret = z.string().regex(/^[\w-]{20,100}$/);
const codeSchema = pinnedAddressSchema.extend({ secret });
export type PairingCode = z.infer<typeof codeSchema>;

export function writeCode(code: PairingCode): string {
  return PREFIX + Buffer.from(JSON.stringify(code)).toString('base64url');
}

/** A terminal may have wrapped the code over several lines. */
export function readCode(pasted: string): PairingCode {
  try {
    const [, encoded = ''] = pasted.replace(/\s/g, '').split(PREFIX);
    return codeSchema.parse(JSON.parse(Buffer.from(encoded, 'base64url').toString()));
  } catch {
    throw new TabwireError(`This is not a whole pairing code. Copy all of the line that starts with "${PREFIX}".`);
  }
}

const grantSchema = z.object({ path: z.string(), tokenDigest: z.hash('sha256') });
export type Grant = z.infer<typeof grantSchema>;

/** The relay's one message to the host that brings its code. */
export const pairingSchema = z.object({
  id: z.string().regex(/^r[\da-f]{16}$/),
  name: z.string().min(1).max(MAX_NAME_CHARS),
  hostToken: secret,
  agentDigest: z.hash('sha256'),
});
export type Pairing = z.infer<typeof pairingSchema>;

export const relayMethods = {
  /** The credentials that the relay may let through. The host checks them again. */
  setGrants: method({ grants: z.array(grantSchema) }),
  revoked: method({}),
};

export const relayedHostMethods = {
  /** An agent has come: the host dials one more connection, which the relay joins to the agent's. */
  dial: method({ ticket: secret }),
};
