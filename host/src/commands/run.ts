// `tabwire run`: runs a command with a workspace and a token of its own.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import spawn from 'cross-spawn';
import { clientConfig, clients, DEFAULT_CLIENT } from '../../../protocol/clients.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { LocalHost, NoHost, ReconnectingClient } from '../control/client.ts';
import { digest, newSecret } from '../crypto.ts';
import { writePrivateFile } from '../state/files.ts';
import { errorCode } from '../system-errors.ts';
import { workspaceAt } from '../workspace/identify.ts';
import { runFile } from '../workspace/location.ts';

/** Gives the command's environment variables. The token works for as long as this process holds its connection. */
async function openScope(
  browser: string | undefined,
): Promise<{ TABWIRE_WORKSPACE: string; TABWIRE_MCP_CONFIG: string }> {
  const scope = { ...workspaceAt(process.cwd()), id: randomBytes(8).toString('hex') };
  const file = runFile(scope.id);
  const host = new LocalHost(browser);
  let access = { url: '', token: newSecret() };
  process.once('exit', () => fs.rmSync(file, { force: true }));
  // Stdio agents find their run by this file, so they are confined even if the browser starts later.
  writePrivateFile(file, '{}');
  await new ReconnectingClient(async () => {
    const connection = await host.connect();
    const grant = (token: string) => connection.peer.request('grant', { scope, tokenDigest: digest(token) });
    const url = await grant(access.token);
    if (access.url && url !== access.url) {
      // Whoever holds the old port may have been sent the token.
      access = { url: '', token: newSecret() };
      await grant(access.token);
    }
    access.url = url;
    writePrivateFile(file, clientConfig(DEFAULT_CLIENT, access));
    return connection;
  }).get();
  return { TABWIRE_WORKSPACE: scope.root, TABWIRE_MCP_CONFIG: file };
}

/** The flag takes several values, so it goes last, where it cannot swallow a prompt. */
function withMcpConfig(program: string, args: string[], file: string): string[] {
  const flag = Object.values(clients).find((client) => client.program?.name === path.parse(program).name)?.program
    ?.configFlag;
  if (!flag) return args;
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [...args.slice(0, end), flag, file, ...args.slice(end)];
}

/** Gives the command's exit code. */
export async function run([program = '', ...args]: string[], options: { browser?: string }): Promise<number> {
  const variables = await openScope(options.browser).catch((error: unknown) => {
    if (!(error instanceof NoHost) || options.browser)
      console.error(`tabwire: running without the browser. ${messageOf(error)}`);
    return undefined;
  });
  const child = spawn(program, variables ? withMcpConfig(program, args, variables.TABWIRE_MCP_CONFIG) : args, {
    stdio: 'inherit',
    env: { ...process.env, ...variables },
  });
  // A terminal sends Ctrl+C to the command itself, and a second one would make many agents quit.
  process.on('SIGINT', () => process.stdin.isTTY || child.kill('SIGINT'));
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, 'exit').catch((error: unknown) => {
    throw new TabwireError(
      `Cannot start ${JSON.stringify(program)} (${errorCode(error)}). Check its name, and that it is on your PATH.`,
    );
  });
  return code ?? 128 + os.constants.signals[signal as NodeJS.Signals];
}
