// JSON as editors allow it, with comments and trailing commas.
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { type ClientName, clientEntry, clients, SERVER_NAME } from '../../../protocol/clients.ts';
import { applySplice, type ConfigFormat, lineEnding, type Splice, UnparsableConfig } from './format.ts';

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error)
    throw new UnparsableConfig(
      `line ${lineAt(text, error.offset)}: ${printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()}`,
    );
  if (tree && tree.type !== 'object')
    throw new UnparsableConfig(`line ${lineAt(text, tree.offset)}: an object was expected`);
  return tree;
}

/** If a key is there twice, this takes the last, as JSON parsers do. */
function memberOf(object: Node | undefined, key: string): Node | undefined {
  return object?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

function formatValue(text: string, value: unknown, depth: number): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  return JSON.stringify(value, null, indent).replaceAll('\n', lineEnding(text) + indent.repeat(depth));
}

/** Inserts it as the first member, so that no other member needs a new comma. */
function insertion(text: string, object: Node, key: string, value: unknown, depth: number): Splice {
  const whole = formatValue(text, { [key]: value }, depth).slice(1, -1);
  const sameLine = /^[ \t]*\/\/.*/.exec(text.slice(object.offset + 1))?.[0].length ?? 0;
  const member = object.children?.length ? `${whole.trimEnd()},` : object.length === 2 ? whole : whole.trimEnd();
  return { offset: object.offset + 1 + sameLine, length: 0, text: member };
}

/** Where the comma after a position is, if one comes next. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function entryNode(text: string, client: ClientName): Node | undefined {
  return memberOf(memberOf(treeOf(text), clients[client].key), SERVER_NAME);
}

function withoutMember(text: string, member: Node | undefined): string {
  if (!member) return text;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma =
    commaAfter(text, member.offset + member.length) ??
    (previous && commaAfter(text, previous.offset + previous.length));
  const start = member.offset - (/(?:\r?\n)?[ \t]*$/.exec(text.slice(0, member.offset))?.[0].length ?? 0);
  // A line break stays if it ends a comment and more follows on this line.
  const aloneOnLine = /^,?[ \t]*\r?\n/.test(text.slice(member.offset + member.length));
  const offset = aloneOnLine ? start : member.offset;
  const cuts = [
    { offset, length: member.offset + member.length - offset, text: '' },
    ...(comma ? [{ offset: comma, length: 1, text: '' }] : []),
  ];
  return cuts.sort((a, b) => b.offset - a.offset).reduce(applySplice, text);
}

export const jsonFormat: ConfigFormat = {
  parse(text) {
    const tree = treeOf(text);
    return tree ? JSON.parse(JSON.stringify(getNodeValue(tree))) : {};
  },
  put(text, client, connection) {
    const { key } = clients[client];
    const entry = clientEntry(client, connection);
    const root = treeOf(text);
    const servers = memberOf(root, key);
    const existing = memberOf(servers, SERVER_NAME);
    if (!root) {
      const eol = lineEnding(text);
      return {
        offset: text.length,
        length: 0,
        text: `${/[^\n]$/.test(text) ? eol : ''}${formatValue(text, { [key]: { [SERVER_NAME]: entry } }, 0)}${eol}`,
      };
    }
    if (!servers) return insertion(text, root, key, { [SERVER_NAME]: entry }, 0);
    if (servers.type === 'null')
      return { offset: servers.offset, length: servers.length, text: formatValue(text, { [SERVER_NAME]: entry }, 1) };
    if (servers.type !== 'object')
      throw new UnparsableConfig(`line ${lineAt(text, servers.offset)}: "${key}" is not an object`);
    return existing
      ? { offset: existing.offset, length: existing.length, text: formatValue(text, entry, 2) }
      : insertion(text, servers, SERVER_NAME, entry, 1);
  },
  locate: entryNode,
  update(original, client, { set, drop }) {
    let text = original;
    // Backwards, since a new key goes in first.
    for (const [key, value] of Object.entries(set).reverse()) {
      const entry = entryNode(text, client);
      const old = memberOf(entry, key);
      if (old) text = applySplice(text, { offset: old.offset, length: old.length, text: formatValue(text, value, 3) });
      else if (entry) text = applySplice(text, insertion(text, entry, key, value, 2));
    }
    return drop.reduce((rest, key) => withoutMember(rest, memberOf(entryNode(rest, client), key)?.parent), text);
  },
  remove: (text, client) => withoutMember(text, entryNode(text, client)?.parent),
};
