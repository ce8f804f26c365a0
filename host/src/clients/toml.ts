// Codex's TOML. A library would rewrite the file without its comments, so our table is spliced in as text.
import { parse, TomlError } from 'smol-toml';
import { clientConfig } from '../../../protocol/clients.ts';
import { applySplice, type ConfigFormat, lineEnding, type Splice, Unparsable } from './format.ts';

const OWN_HEADER = /^[ \t]*\[\s*["']?mcp_servers["']?\s*\.\s*["']?tabwire["']?\s*[.\]]/;

/** Our table with its sub-tables, without the comments that lead into the next one. */
function ownTable(text: string): Omit<Splice, 'text'> | undefined {
  let [start, end, offset] = [-1, -1, 0];
  for (const line of text.split(/(?<=\n)/)) {
    const isOwn = OWN_HEADER.test(line);
    if (start >= 0 && !isOwn && /^[ \t]*\[/.test(line)) break;
    if (start < 0 && isOwn) start = offset;
    offset += line.length;
    if (start >= 0 && !/^\s*(?:#|$)/.test(line)) end = offset;
  }
  return start < 0 ? undefined : { offset: start, length: end - start };
}

export const toml: ConfigFormat = {
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new Unparsable(
        `line ${error.line}: ${error.message.split('\n')[0]?.replace('Invalid TOML document: ', '')}`,
      );
    }
  },
  put(text, client, connection) {
    const eol = lineEnding(text);
    const table = `${clientConfig(client, connection)}\n`.replaceAll('\n', eol);
    const gap = !text ? '' : text.endsWith('\n') ? eol : eol + eol;
    const existing = ownTable(text);
    return existing ? { ...existing, text: table } : { offset: text.length, length: 0, text: gap + table };
  },
  remove(text) {
    const existing = ownTable(text);
    return existing ? applySplice(text, { ...existing, text: '' }) : text;
  },
};
