// What the editors of JSON and TOML config files have in common.
import type { ClientConnection, ClientEntry, ClientName } from '../../../protocol/clients.ts';

export interface TextRange {
  offset: number;
  length: number;
}

/** Keys of our entry to write and to take out. */
export interface EntryChange {
  set: ClientEntry;
  drop: string[];
}

/** Text to put in place of `length` characters at `offset`. */
export interface Splice extends TextRange {
  text: string;
}

/** A config that cannot be parsed or safely edited. Its message begins with the line number, where there is one. */
export class UnparsableConfig extends Error {}

/** A config file's syntax. Edits are splices, so that every other byte stays as the user wrote it. */
export interface ConfigFormat {
  parse(text: string): Record<string, unknown>;
  /** Where our entry is written. */
  locate(text: string, client: ClientName): TextRange | undefined;
  /** Writes a whole entry. */
  put(text: string, client: ClientName, connection: ClientConnection): Splice;
  /** Changes an entry that is there, keeping its other keys and its comments. */
  update(text: string, client: ClientName, change: EntryChange): string;
  /** Removes an entry that the user has changed since it was written, so that the edit cannot simply be undone. */
  remove(text: string, client: ClientName): string;
}

export function applySplice(text: string, splice: Splice): string {
  return text.slice(0, splice.offset) + splice.text + text.slice(splice.offset + splice.length);
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function textAt(text: string, { offset, length }: TextRange): string {
  return text.slice(offset, offset + length);
}
