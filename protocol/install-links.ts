// The ways to add Tabwire to a client in one step. Each carries a stdio entry, which holds no token.
import { clientEntry, SERVER_NAME, type StdioConnection } from './clients.ts';
import { shellQuote } from './shell-quote.ts';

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
