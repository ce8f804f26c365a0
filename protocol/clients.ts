// What is particular to each MCP client: the form of its config entry, and how to install that. The options page and
// the command line both read this table. To support another client, add a row here and its file in
// host/src/clients/locations.ts.
import { shellQuote, windowsQuote } from './shell-quote.ts';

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
  /** The config's syntax, if not JSON. */
  syntax?: 'toml';
  /** Missing for a client whose config takes no URL. */
  http?(url: string, headers: Record<string, string>): ClientEntry;
  stdioExtras?: ClientEntry;
  /**
   * The variable that it replaces with the open project's folder. VS Code has one too, but often cannot resolve it
   * in a user's config and then starts no server. It names the project in its MCP roots instead.
   */
  projectFolder?: string;
  /** A command or a link that adds the entry in one step. Both carry a stdio entry, which holds no token. */
  installCommand?(connection: StdioConnection, onWindows: boolean): string;
  installLink?(connection: StdioConnection): string;
  /** Its program, and the flag by which `tabwire run` gives that program a config file. */
  program?: { name: string; configFlag: string };
  /**
   * Matches the name that it gives over MCP, if it must get no event stream. It would mark the server as failed when
   * the stream breaks, which happens whenever the browser quits.
   */
  noEventStream?: RegExp;
}

const typedHttp: Client['http'] = (url, headers) => ({ type: 'http', url, headers });
const plainHttp: Client['http'] = (url, headers) => ({ url, headers });

const clientTable = {
  'claude-code': {
    label: 'Claude Code',
    file: '~/.claude.json',
    key: 'mcpServers',
    http: typedHttp,
    installCommand: claudeCommand,
    program: { name: 'claude', configFlag: '--mcp-config' },
  },
  cursor: {
    label: 'Cursor',
    file: '~/.cursor/mcp.json',
    key: 'mcpServers',
    http: plainHttp,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor's own syntax.
    projectFolder: '${workspaceFolder}',
    installLink: cursorLink,
    noEventStream: /^cursor/i,
  },
  windsurf: {
    label: 'Windsurf',
    file: 'mcp_config.json',
    key: 'mcpServers',
    http: (serverUrl, headers) => ({ serverUrl, headers }),
  },
  devin: { label: 'Devin Desktop', file: 'devin/mcp_config.json', key: 'mcpServers', http: plainHttp },
  vscode: {
    label: 'VS Code',
    file: 'mcp.json',
    key: 'servers',
    http: typedHttp,
    stdioExtras: { type: 'stdio' },
    installLink: vscodeLink,
  },
  codex: {
    label: 'Codex',
    file: '~/.codex/config.toml',
    key: 'mcp_servers',
    syntax: 'toml',
    http: (url, headers) => ({ url, http_headers: headers }),
  },
  gemini: { label: 'Gemini CLI', file: '~/.gemini/settings.json', key: 'mcpServers', http: typedHttp },
  'claude-desktop': { label: 'Claude Desktop', file: 'claude_desktop_config.json', key: 'mcpServers' },
  zed: { label: 'Zed', file: 'settings.json', key: 'context_servers', http: plainHttp },
} satisfies Record<string, Client>;

export type ClientName = keyof typeof clientTable;
export const clients: Record<ClientName, Client> = clientTable;
export const CLIENT_NAMES = Object.keys(clients) as ClientName[];
/** Where the client is unknown, a config is written in this one's form, which most others also read. */
export const DEFAULT_CLIENT: ClientName = 'claude-code';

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

/** JSON's strings and arrays are valid TOML, so only inline tables need a syntax of their own. */
function tomlValue(value: ClientEntry[string]): string {
  if (typeof value === 'string' || Array.isArray(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, text]) => `${key} = ${JSON.stringify(text)}`);
  return `{ ${pairs.join(', ')} }`;
}

/** The text to paste into the client's config file. */
export function clientConfig(name: ClientName, connection: ClientConnection): string {
  const { key, syntax } = clients[name];
  const entry = clientEntry(name, connection);
  if (syntax !== 'toml') return JSON.stringify({ [key]: { [SERVER_NAME]: entry } }, null, 2);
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

export function claudeCommand({ command, env = {} }: StdioConnection, onWindows: boolean): string {
  const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  const words = ['claude', 'mcp', 'add', ...variables, '--scope', 'user', SERVER_NAME, '--', ...command];
  return words.map(onWindows ? windowsQuote : shellQuote).join(' ');
}
