// A browser started from the desktop has no Node on its PATH, so the host is started by a script that knows one.
import fs from 'node:fs';
import path from 'node:path';
import type { StdioConnection } from '../../../protocol/clients.ts';
import { shellQuote } from '../../../protocol/shell-quote.ts';
import { writePrivateFile } from '../state/files.ts';
import { defaultHome, homePath } from '../state/home.ts';
import { batchLauncher, HOST_NODE_FLAG } from './batch-launcher.ts';

const WINDOWS = process.platform === 'win32';

/** The bundle that is running. */
export function runningScript(): string {
  return fs.realpathSync(process.argv[1] ?? '');
}

/** The built extension lies beside the host, in the package and in the state folder alike. */
export function bundledExtensionFolder(): string {
  return path.resolve(runningScript(), '..', '..', 'extension');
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
  if (!fs.existsSync(launcher)) return [process.execPath, runningScript()];
  // A .cmd file needs cmd, to which no client can pass a path with `&` or brackets.
  return WINDOWS ? [process.execPath, installedScript()] : [launcher];
}

/** The stdio entry for a client, which may start it with next to no environment. */
export function stdioConnection(...args: string[]): StdioConnection {
  const command = selfCommand();
  const needsHome = command[0] === process.execPath && command[1] !== installedScript() && homePath() !== defaultHome();
  return { command: [...command, ...args], env: needsHome ? { TABWIRE_HOME: homePath() } : undefined };
}

export interface LauncherOptions {
  node: string;
  home: string;
  args: string[];
  /** In a browser that `tabwire launch` has started, the host's launcher starts that command's host instead. */
  isHost?: boolean;
}

const PREFER_LAUNCHED_HOST = `[ -n "$TABWIRE_LAUNCH_SCRIPT" ] && export TABWIRE_HOME="$TABWIRE_LAUNCH_HOME" &&
  exec "$TABWIRE_LAUNCH_NODE" ${HOST_NODE_FLAG} "$TABWIRE_LAUNCH_SCRIPT" native-host "$@"
`;

const OTHER_NODES = [
  '"$(command -v node)"',
  '/opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node',
  '"$HOME"/.volta/bin/node "$HOME"/.nvm/versions/node/*/bin/node "$HOME"/.asdf/installs/nodejs/*/bin/node',
  '"$HOME"/.local/share/mise/installs/node/*/bin/node "$HOME"/.local/share/fnm/node-versions/*/installation/bin/node',
];

function shellLauncher({ node, home, args, isHost }: LauncherOptions): string {
  const run = `${args.map(shellQuote).join(' ')} "$@"`;
  return `#!/bin/sh
# Written by Tabwire.
${isHost ? PREFER_LAUNCHED_HOST : ''}export TABWIRE_HOME=${shellQuote(home)}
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

function writeLauncher(folder: string, script: string, isHost: boolean): string {
  const file = launcherPath(folder, isHost ? 'tabwire-host' : 'tabwire');
  const launch = { node: process.execPath, home: homePath() };
  const text = WINDOWS
    ? batchLauncher({ ...launch, folder, script, isHost })
    : shellLauncher({ ...launch, isHost, args: isHost ? [HOST_NODE_FLAG, script, 'native-host'] : [script] });
  writePrivateFile(file, text, 0o700);
  return file;
}

export function writeCliLauncher(folder: string, script: string): string {
  return writeLauncher(folder, script, false);
}

export function writeHostLauncher(folder: string, script: string): string {
  return writeLauncher(folder, script, true);
}
