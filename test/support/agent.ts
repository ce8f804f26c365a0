// An agent, as the official MCP client.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type CallToolResult, ListRootsRequestSchema, type Root } from '@modelcontextprotocol/sdk/types.js';
import { CLI, type Env } from './processes.ts';

export type Args = Record<string, unknown>;
export type Agent<Over extends Transport = Transport> = Awaited<ReturnType<typeof connect<Over>>>;
export type Program = Partial<Omit<StdioServerParameters, 'env'>> & { env?: Env };
type Roots = () => Root[];

export const tabIdIn = (reply: string): number => Number(foundIn(reply, /^(?:opened )?tab (\d+) /m, 'tab'));

/** The first group of the match. */
export function foundIn(reply: string, pattern: RegExp, what: string): string {
  const found = pattern.exec(reply)?.[1];
  if (found === undefined) throw new Error(`There is no ${what} in:\n${reply.slice(0, 20_000)}`);
  return found;
}

/** The ref of the element that a reply writes as `e12 role "name"`. */
export function refIn(reply: string, name: string, role = '[a-z]+'): string {
  const escaped = JSON.stringify(name).replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return foundIn(reply, new RegExp(`\\b(e\\d+) ${role} ${escaped}`), `element "${name}"`);
}

/** On a loaded machine any task may be long, so that line is kept apart from the text that tests compare. */
const LONG_TASK = /\nlong task: .*/g;

/** `roots` gives the folders that the client has open. */
export async function connect<Over extends Transport>(transport: Over, name = 'test agent', roots?: Roots) {
  const client = new Client({ name, version: '1' }, roots && { capabilities: { roots: { listChanged: true } } });
  if (roots) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: roots() }));
  await client.connect(transport);
  const raw = async (tool: string, args: Args = {}, options?: RequestOptions) => {
    const { content, isError = false } = (await client.callTool(
      { name: tool, arguments: args },
      undefined,
      options,
    )) as CallToolResult;
    const images = content.flatMap((part) => (part.type === 'image' ? [Buffer.from(part.data, 'base64')] : []));
    const whole = content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
    return { text: whole.replace(LONG_TASK, ''), longTask: whole.match(LONG_TASK)?.[0].trim(), images, isError };
  };
  const expecting = (wanted: boolean) => async (tool: string, args?: Args, options?: RequestOptions) => {
    const { text, isError } = await raw(tool, args, options);
    if (isError !== wanted) throw new Error(`${tool} ${isError ? 'failed' : 'did not fail'}:\n${text}`);
    return text;
  };
  const call = expecting(false);
  const value = async (expression: string, args?: Args): Promise<unknown> =>
    JSON.parse((await call('evaluate', { expression, ...args })).split('\n').at(-1) ?? '');
  return { client, transport, raw, call, value, refused: expecting(true), close: () => client.close() };
}

export function overHttp(
  {
    url,
    token,
    headers = { Authorization: `Bearer ${token}` },
  }: { url: string; token?: string; headers?: Record<string, string> },
  name?: string,
  roots?: Roots,
) {
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), name, roots);
}

export function overStdio({ command = process.execPath, env, ...options }: Program, name?: string, roots?: Roots) {
  return connect(new StdioClientTransport({ command, env: env as Record<string, string>, ...options }), name, roots);
}

export function tabwireMcp(args: string[], options: Program, name?: string, roots?: Roots) {
  return overStdio({ args: [CLI, 'mcp', ...args], ...options }, name, roots);
}
