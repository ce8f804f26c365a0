import type { ClientConnection, ClientEntry, ClientName } from '../../../protocol/clients.ts';

export interface Span {
  offset: number;
  length: number;
}

/** Keys of our entry to write and to take out. */
export interface EntryChange {
  set: ClientEntry;
  drop: string[];
}

/** Text to put in place of `length` characters at `offset`. */
export interface Splice extends Span {
  text: string;
}

/** Its message starts with the line. */
export class Unparsable extends Error {}

/** A config file's syntax. Edits are splices, so that every other byte stays as the user wrote it. */
export interface ConfigFormat {
  parse(text: string): Record<string, unknown>;
  /** Where our entry is written. */
  locate(text: string, client: ClientName): Span | undefined;
  /** Writes a whole entry. */
  put(text: string, client: ClientName, connection: ClientConnection): Splice;
  /** Changes an entry that is there, keeping its other keys and its comments. */
  update(text: string, client: ClientName, change: EntryChange): string;
  /** For an entry that is no longer as it was written. */
  remove(text: string, client: ClientName): string;
}

export function applySplice(text: string, splice: Splice): string {
  return text.slice(0, splice.offset) + splice.text + text.slice(splice.offset + splice.length);
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function textAt(text: string, { offset, length }: Span): string {
  return text.slice(offset, offset + length);
}
