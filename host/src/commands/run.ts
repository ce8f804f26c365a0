import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import spawn from 'cross-spawn';
import { clientConfig } from '../../../protocol/clients.ts';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import { LocalHost, NoHost } from '../control/client.ts';
import { ReconnectingClient } from '../control/reconnecting.ts';
import { errorCode } from '../processes.ts';
import { digest, newSecret } from '../secrets.ts';
import { writePrivateFile } from '../state/files.ts';
import { workspaceAt } from '../workspace/identify.ts';
import { runFile } from '../workspace/runs.ts';

/** Gives the variables for the command. The token works for as long as this process holds its connection. */
async function openScope(
  browser: string | undefined,
): Promise<{ TABWIRE_WORKSPACE: string; TABWIRE_MCP_CONFIG: string }> {
  const scope = { ...workspaceAt(process.cwd()), id: randomBytes(8).toString('hex') };
  const file = runFile(scope.id);
  const host = new LocalHost(browser);
  let access = { url: '', token: newSecret() };
  process.once('exit', () => fs.rmSync(file, { force: true }));
  // The file marks the run, which so confines its stdio agents also if the browser comes later.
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
    writePrivateFile(file, clientConfig('claude-code', access));
    return connection;
  }).get();
  return { TABWIRE_WORKSPACE: scope.root, TABWIRE_MCP_CONFIG: file };
}

/** The flag takes several values, so it goes last, where it cannot swallow a prompt. */
function withMcpConfig(program: string, args: string[], file: string): string[] {
  if (path.parse(program).name !== 'claude') return args;
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return [...args.slice(0, end), '--mcp-config', file, ...args.slice(end)];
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
