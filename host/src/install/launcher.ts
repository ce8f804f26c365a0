// A browser started from the desktop has no Node on its PATH, so the host is started by a script that knows one.
import fs from 'node:fs';
import path from 'node:path';
import type { StdioConnection } from '../../../protocol/clients.ts';
import { shellQuote } from '../../../protocol/shell-quote.ts';
import { writePrivateFile } from '../state/files.ts';
import { defaultHome, homePath } from '../state/home.ts';

const WINDOWS = process.platform === 'win32';

/** The bundle that is running. */
export function ownScript(): string {
  return fs.realpathSync(process.argv[1] ?? '');
}

/** The built extension lies beside the host, in the package and in the state folder alike. */
export function ownExtensionFolder(): string {
  return path.resolve(ownScript(), '..', '..', 'extension');
}

export function installedScript(): string {
  return homePath('app', 'host', 'tabwire.cjs');
}

/** Whether a path leads to something that `setup` puts into this state folder. */
export function isInstalledFile(file: string): boolean {
  return ['bin', 'app'].some((folder) => file.startsWith(homePath(folder) + path.sep));
}

export function launcherPath(folder: string, name: 'tabwire' | 'tabwire-host'): string {
  return path.join(folder, WINDOWS ? `${name}.cmd` : name);
}

/** How a client should start the command line: through the installed launcher where there is one. */
export function selfCommand(): string[] {
  const launcher = launcherPath(homePath('bin'), 'tabwire');
  if (!fs.existsSync(launcher)) return [process.execPath, ownScript()];
  // Clients start programs without a shell, which a .cmd file needs.
  return WINDOWS ? ['cmd', '/c', launcher] : [launcher];
}

/** The stdio entry for a client, which may start it with next to no environment. */
export function stdioConnection(...args: string[]): StdioConnection {
  const command = selfCommand();
  const needsHome = command[0] === process.execPath && homePath() !== defaultHome();
  return { command: [...command, ...args], env: needsHome ? { TABWIRE_HOME: homePath() } : undefined };
}

export interface LauncherOptions {
  node: string;
  home: string;
  args: string[];
}

const OTHER_NODES = [
  '"$(command -v node)"',
  '/opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node',
  '"$HOME"/.volta/bin/node "$HOME"/.nvm/versions/node/*/bin/node "$HOME"/.asdf/installs/nodejs/*/bin/node',
  '"$HOME"/.local/share/mise/installs/node/*/bin/node "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node',
];

export function shellLauncher({ node, home, args }: LauncherOptions): string {
  const run = `${args.map(shellQuote).join(' ')} "$@"`;
  return `#!/bin/sh
# Written by Tabwire.
export TABWIRE_HOME=${shellQuote(home)}
node=${shellQuote(node)}
[ -x "$node" ] && exec "$node" ${run}
# That Node is gone: take any other that is recent enough.
for node in ${OTHER_NODES.join(' \\\n  ')}; do
  [ -x "$node" ] && "$node" -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' </dev/null >/dev/null 2>&1 &&
    exec "$node" ${run}
done
echo 'Tabwire found no Node 20 or later. Install one and run "tabwire setup" again.' >&2
exit 1
`;
}

export function batchLauncher({ node, home, args }: LauncherOptions): string {
  const literal = (text: string) => text.replaceAll('%', '%%');
  return [
    '@echo off',
    'rem Written by Tabwire.',
    'setlocal',
    // cmd reads this file in the console's code page, and the paths below are UTF-8.
    'chcp 65001 <nul >nul 2>nul',
    `set "TABWIRE_HOME=${literal(home)}"`,
    `set "TABWIRE_NODE=${literal(node)}"`,
    'if not exist "%TABWIRE_NODE%" set "TABWIRE_NODE=%ProgramFiles%\\nodejs\\node.exe"',
    'if not exist "%TABWIRE_NODE%" set "TABWIRE_NODE=node"',
    `"%TABWIRE_NODE%" ${args.map((arg) => `"${literal(arg)}"`).join(' ')} %*`,
    '',
  ].join('\r\n');
}

function writeLauncher(file: string, args: string[]): string {
  const launch = { node: process.execPath, home: homePath(), args };
  writePrivateFile(file, WINDOWS ? batchLauncher(launch) : shellLauncher(launch), 0o700);
  return file;
}

export function writeCliLauncher(folder: string, script: string): string {
  return writeLauncher(launcherPath(folder, 'tabwire'), [script]);
}

export function writeHostLauncher(folder: string, script: string): string {
  // V8 would let the young heap of this long-lived process grow to 48 MB.
  return writeLauncher(launcherPath(folder, 'tabwire-host'), ['--max-semi-space-size=2', script, 'native-host']);
}
