// Where each client keeps the user's MCP servers.
import fs from 'node:fs';
import path from 'node:path';
import { CLIENT_NAMES, type ClientName } from '../../../protocol/clients.ts';
import { type System, thisSystem } from '../install/browsers.ts';

/** The files whose folders exist. If none does, the first file. */
function inUse(files: string[]): string[] {
  const used = files.filter((file) => fs.existsSync(path.dirname(file)));
  return used.length > 0 ? used : files.slice(0, 1);
}

export function configFiles(client: ClientName, { platform, home, env }: System): string[] {
  const windows = platform === 'win32';
  const roaming = env.APPDATA ?? path.join(home, 'AppData', 'Roaming');
  const dotConfig = windows ? roaming : (platform === 'linux' && env.XDG_CONFIG_HOME) || path.join(home, '.config');
  const appSettings = platform === 'darwin' ? path.join(home, 'Library', 'Application Support') : dotConfig;
  const storeClaude = path.join(env.LOCALAPPDATA ?? '', 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming');
  const devin = path.join(dotConfig, 'devin', 'mcp_config.json');
  const table: Record<ClientName, string[]> = {
    'claude-code': [path.join(env.CLAUDE_CONFIG_DIR || home, '.claude.json')],
    cursor: [path.join(home, '.cursor', 'mcp.json')],
    // Windsurf has become Devin Desktop, with another folder.
    windsurf: [path.join(home, '.codeium', 'windsurf', 'mcp_config.json'), devin],
    devin: [devin],
    vscode: [path.join(appSettings, 'Code', 'User', 'mcp.json')],
    codex: [path.join(env.CODEX_HOME || path.join(home, '.codex'), 'config.toml')],
    gemini: [path.join(home, '.gemini', 'settings.json')],
    'claude-desktop': [appSettings, ...(windows ? [storeClaude] : [])].map((base) =>
      path.join(base, 'Claude', 'claude_desktop_config.json'),
    ),
    zed: [path.join(dotConfig, windows ? 'Zed' : 'zed', 'settings.json')],
  };
  const files = table[client];
  return client === 'windsurf' && !files.some((file) => fs.existsSync(path.dirname(file))) ? files : inUse(files);
}

/** Every file that may hold an entry, each once: Windsurf and Devin Desktop share one. */
export function clientsByFile(edited: { client: ClientName; file: string }[]): Map<string, ClientName> {
  const usual = CLIENT_NAMES.flatMap((client) => configFiles(client, thisSystem()).map((file) => ({ client, file })));
  return new Map([...usual, ...edited].map(({ client, file }) => [file, client]));
}
