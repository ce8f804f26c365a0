// An agent, as the official MCP client.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { CLI } from './processes.js';

export const tabIdIn = (reply) => Number(/^(?:opened )?tab (\d+) /m.exec(reply)[1]);

/** The ref of the element that a reply writes as `e12 role "name"`. */
export function refIn(reply, name, role = '[a-z]+') {
  const escaped = JSON.stringify(name).replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  const match = new RegExp(`\\b(e\\d+) ${role} ${escaped}`).exec(reply);
  if (!match) throw new Error(`There is no element "${name}" in:\n${reply}`);
  return match[1];
}

/** On a loaded machine any task may be long, so that line is kept apart from the text that tests compare. */
const LONG_TASK = /\nlong task: .*/g;

/** `roots` gives the folders that the client has open. */
export async function connect(transport, name = 'test agent', roots = undefined) {
  const client = new Client({ name, version: '1' }, roots && { capabilities: { roots: { listChanged: true } } });
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots() }));
  await client.connect(transport);
  const raw = async (tool, args = {}, options) => {
    const { content, isError = false } = await client.callTool({ name: tool, arguments: args }, undefined, options);
    const images = content.filter(({ type }) => type === 'image').map(({ data }) => Buffer.from(data, 'base64'));
    const whole = content.flatMap(({ text }) => text ?? []).join('\n');
    return { text: whole.replace(LONG_TASK, ''), longTask: whole.match(LONG_TASK)?.[0].trim(), images, isError };
  };
  const expecting = (wanted) => async (tool, args, options) => {
    const { text, isError } = await raw(tool, args, options);
    if (isError !== wanted) throw new Error(`${tool} ${isError ? 'failed' : 'did not fail'}:\n${text}`);
    return text;
  };
  const call = expecting(false);
  const value = async (expression, args) =>
    JSON.parse((await call('evaluate', { expression, ...args })).split('\n').at(-1));
  return { client, transport, raw, call, value, refused: expecting(true), close: () => client.close() };
}

export function overHttp({ url, token, headers = { Authorization: `Bearer ${token}` } }, name, roots) {
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), name, roots);
}

export function overStdio({ command = process.execPath, args, ...options }, name, roots) {
  return connect(new StdioClientTransport({ command, args, ...options }), name, roots);
}

export function tabwireMcp(args, options, name, roots) {
  return overStdio({ args: [CLI, 'mcp', ...args], ...options }, name, roots);
}
