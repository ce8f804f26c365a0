import type { ClientName, Connection } from '../../../protocol/clients.ts';

/** Text to put in place of `length` characters at `offset`. */
export interface Splice {
  offset: number;
  length: number;
  text: string;
}

/** Its message starts with the line. */
export class Unparsable extends Error {}

/** A config file's syntax. Edits are splices, so that every other byte stays as the user wrote it. */
export interface ConfigFormat {
  parse(text: string): Record<string, unknown>;
  put(text: string, client: ClientName, connection: Connection): Splice;
  /** For an entry that is no longer as it was written. */
  remove(text: string, client: ClientName): string;
}

export function applySplice(text: string, splice: Splice): string {
  return text.slice(0, splice.offset) + splice.text + text.slice(splice.offset + splice.length);
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}
