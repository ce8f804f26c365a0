// Codex's TOML. A library would rewrite the file without its comments, so our table is spliced in as text.
import { parse, TomlError } from 'smol-toml';
import { clientConfig, clients, SERVER_NAME } from '../../../protocol/clients.ts';
import {
  applySplice,
  type ConfigFormat,
  type EntryChange,
  lineEnding,
  type TextRange,
  textAt,
  UnparsableConfig,
} from './format.ts';

const OUR_HEADER = /^[ \t]*\[\s*["']?mcp_servers["']?\s*\.\s*["']?tabwire["']?\s*[.\]]/;

/** Our table with its sub-tables, without the comments that belong to the next table. */
function ourTable(text: string): TextRange | undefined {
  let [start, end, offset] = [-1, -1, 0];
  for (const line of text.split(/(?<=\n)/)) {
    const isOurs = OUR_HEADER.test(line);
    if (start >= 0 && !isOurs && /^[ \t]*\[/.test(line)) break;
    if (start < 0 && isOurs) start = offset;
    offset += line.length;
    if (start >= 0 && !/^\s*(?:#|$)/.test(line)) end = offset;
  }
  return start < 0 ? undefined : { offset: start, length: end - start };
}

function tryParse(text: string): Record<string, unknown> | undefined {
  try {
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch {
    return undefined;
  }
}

/** Headers, comments and pairs, each with its line break. A pair takes as many lines as its value needs. */
function statementsOf(table: string): string[] {
  const statements: string[] = [];
  let pending = '';
  for (const line of table.split(/(?<=\n)/)) {
    pending += line;
    if (!tryParse(pending)) continue;
    statements.push(pending);
    pending = '';
  }
  return [...statements, pending];
}

/** A `#` starts the comment only if the pair is complete before it. */
function trailingComment(pair: string): string {
  const start = [...pair.matchAll(/[ \t]*#/g)].find(({ index }) => tryParse(pair.slice(0, index)))?.index;
  return start === undefined ? '' : pair.slice(start).trimEnd();
}

function updatedTable(table: string, { set, drop }: EntryChange, eol: string): string {
  const unwritten = new Map(Object.entries(set));
  const pairFor = (key: string, comment = '') => {
    const pair = `${key} = ${JSON.stringify(unwritten.get(key))}${comment}${eol}`;
    unwritten.delete(key);
    return pair;
  };
  let subTable: string | undefined;
  let headerAt = 0;
  const statements = statementsOf(table.endsWith('\n') ? table : table + eol).map((statement, index) => {
    const parsed = tryParse(statement) ?? {};
    if (OUR_HEADER.test(statement)) {
      [subTable] = Object.keys(Object(Object(parsed[clients.codex.key])[SERVER_NAME]));
      if (subTable === undefined) headerAt = index;
      return subTable !== undefined && drop.includes(subTable) ? '' : statement;
    }
    const [key] = Object.keys(parsed);
    if (key === undefined) return statement;
    if (drop.includes(subTable ?? key)) return '';
    return subTable === undefined && unwritten.has(key) ? pairFor(key, trailingComment(statement)) : statement;
  });
  return statements.toSpliced(headerAt + 1, 0, ...[...unwritten.keys()].map((key) => pairFor(key))).join('');
}

export const tomlFormat: ConfigFormat = {
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new UnparsableConfig(
        `line ${error.line}: ${error.message.split('\n')[0]?.replace('Invalid TOML document: ', '')}`,
      );
    }
  },
  put(text, client, connection) {
    const eol = lineEnding(text);
    const table = `${clientConfig(client, connection)}\n`.replaceAll('\n', eol);
    const gap = !text ? '' : text.endsWith('\n') ? eol : eol + eol;
    const existing = ourTable(text);
    return existing ? { ...existing, text: table } : { offset: text.length, length: 0, text: gap + table };
  },
  locate: ourTable,
  update(text, _, change) {
    const table = ourTable(text);
    return table
      ? applySplice(text, { ...table, text: updatedTable(textAt(text, table), change, lineEnding(text)) })
      : text;
  },
  remove(text) {
    const existing = ourTable(text);
    return existing ? applySplice(text, { ...existing, text: '' }) : text;
  },
};
