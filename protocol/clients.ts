// The config entry that each MCP client wants, for the options page and the command line alike.
import { shellQuote } from './shell-quote.ts';

export const SERVER_NAME = 'tabwire';

export interface StdioConnection {
  command: string[];
  env?: Record<string, string>;
}
export type ClientConnection = { url: string; token: string } | StdioConnection;
export type ClientEntry = Record<string, string | string[] | Record<string, string>>;

interface Client {
  label: string;
  /** The config file, as shown to the user. */
  file: string;
  /** The key that holds the servers. */
  key: string;
  /** Missing for a client whose config takes no URL. */
  http?(url: string, headers: Record<string, string>): ClientEntry;
  stdioExtras?: ClientEntry;
  /**
   * What it replaces with the open project's folder. VS Code has such a variable too, but often cannot resolve it
   * in a user's own config and then starts no server; it names the project in its roots.
   */
  projectFolder?: string;
}

const typedHttp: Client['http'] = (url, headers) => ({ type: 'http', url, headers });
const plainHttp: Client['http'] = (url, headers) => ({ url, headers });

const clientTable = {
  'claude-code': { label: 'Claude Code', file: '~/.claude.json', key: 'mcpServers', http: typedHttp },
  cursor: {
    label: 'Cursor',
    file: '~/.cursor/mcp.json',
    key: 'mcpServers',
    http: plainHttp,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor's own syntax.
    projectFolder: '${workspaceFolder}',
  },
  windsurf: {
    label: 'Windsurf',
    file: 'mcp_config.json',
    key: 'mcpServers',
    http: (serverUrl, headers) => ({ serverUrl, headers }),
  },
  devin: { label: 'Devin Desktop', file: 'devin/mcp_config.json', key: 'mcpServers', http: plainHttp },
  vscode: { label: 'VS Code', file: 'mcp.json', key: 'servers', http: typedHttp, stdioExtras: { type: 'stdio' } },
  codex: {
    label: 'Codex',
    file: '~/.codex/config.toml',
    key: 'mcp_servers',
    http: (url, headers) => ({ url, http_headers: headers }),
  },
  gemini: { label: 'Gemini CLI', file: '~/.gemini/settings.json', key: 'mcpServers', http: typedHttp },
  'claude-desktop': { label: 'Claude Desktop', file: 'claude_desktop_config.json', key: 'mcpServers' },
  zed: { label: 'Zed', file: 'settings.json', key: 'context_servers', http: plainHttp },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof clientTable;
export const clients: Record<ClientName, Client> = clientTable;
export const CLIENT_NAMES = Object.keys(clients) as ClientName[];

export function clientEntry(name: ClientName, connection: ClientConnection): ClientEntry {
  const client = clients[name];
  if (!('url' in connection)) {
    const [command = '', ...args] = connection.command;
    if (client.projectFolder && !args.some((arg) => /^--workspace(?:=|$)/.test(arg)))
      args.push('--workspace', client.projectFolder);
    return { ...client.stdioExtras, command, args, ...(connection.env && { env: connection.env }) };
  }
  if (!client.http) throw new Error(`${client.label} takes no URL.`);
  return client.http(connection.url, { Authorization: `Bearer ${connection.token}` });
}

/** JSON's strings and arrays are valid TOML, which leaves only inline tables to spell. */
function tomlValue(value: ClientEntry[string]): string {
  if (typeof value === 'string' || Array.isArray(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, text]) => `${key} = ${JSON.stringify(text)}`);
  return `{ ${pairs.join(', ')} }`;
}

/** The text to paste into the client's config file. */
export function clientConfig(name: ClientName, connection: ClientConnection): string {
  const { key } = clients[name];
  const entry = clientEntry(name, connection);
  if (name !== 'codex') return JSON.stringify({ [key]: { [SERVER_NAME]: entry } }, null, 2);
  const lines = Object.entries(entry).map(([field, value]) => `${field} = ${tomlValue(value)}`);
  return [`[${key}.${SERVER_NAME}]`, ...lines].join('\n');
}

export function cursorLink(connection: StdioConnection): string {
  const bytes = new TextEncoder().encode(JSON.stringify(clientEntry('cursor', connection)));
  const query = new URLSearchParams({ name: SERVER_NAME, config: btoa(String.fromCharCode(...bytes)) });
  return `cursor://anysphere.cursor-deeplink/mcp/install?${query}`;
}

export function vscodeLink(connection: StdioConnection): string {
  const entry = { name: SERVER_NAME, ...clientEntry('vscode', connection) };
  return `vscode:mcp/install?${encodeURIComponent(JSON.stringify(entry))}`;
}

/** For cmd and PowerShell alike. PowerShell would take a bare `--` for itself. */
const windowsQuote = (word: string): string => (word !== '--' && /^[\w:.\\=-]+$/.test(word) ? word : `"${word}"`);

export function claudeCommand({ command, env = {} }: StdioConnection, onWindows: boolean): string {
  const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  const words = ['claude', 'mcp', 'add', ...variables, '--scope', 'user', SERVER_NAME, '--', ...command];
  return words.map(onWindows ? windowsQuote : shellQuote).join(' ');
}
