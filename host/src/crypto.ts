// Makes tokens, and checks them by their digests.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';

/** 256 random bits. */
export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

/** Compares digests, so that the time taken says nothing of the secret or its length. */
export function matchesDigest(given: string, expectedDigest: string): boolean {
  return timingSafeEqual(Buffer.from(digest(given)), Buffer.from(expectedDigest));
}
