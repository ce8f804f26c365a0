// `tabwire remote`: manages the credentials of agents that come through an SSH tunnel. It runs on the browser's
// machine.
import path from 'node:path';
import { TabwireError } from '../../../protocol/errors.ts';
import { shellQuote } from '../../../protocol/shell-quote.ts';
import { LocalHost } from '../control/client.ts';
import { runningHosts } from '../control/running-hosts.ts';
import { writeCredential } from '../remote/credential.ts';
import { homePath } from '../state/home.ts';

interface RemoteOptions {
  browser?: string;
}

export async function addRemote(
  name: string,
  options: RemoteOptions & { port?: number; credential?: string },
): Promise<void> {
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.@ -]{0,59}$/u.test(name))
    throw new TabwireError("Name the remote with letters, digits, dots and dashes, such as its host's name.");
  const { peer } = await new LocalHost(options.browser).connect();
  if ((await peer.request('listRemotes', {})).some((remote) => remote.name === name)) {
    throw new TabwireError(
      `There is a remote "${name}" already. Choose another name, or run "tabwire remote revoke ${shellQuote(name)}" first.`,
    );
  }
  const credential = await peer.request('addTunnel', { name, port: options.port });
  const file = path.resolve(options.credential ?? homePath('credentials', `${name}.json`));
  writeCredential(file, credential);
  const host = runningHosts().find((each) => !options.browser || each.name === options.browser);
  const tunnel = `127.0.0.1:${new URL(credential.url).port}:${new URL(host?.url ?? credential.url).host}`;
  console.log(`wrote ${file}

Copy it to the agent's machine, and keep a tunnel open:
  scp -p ${shellQuote(file)} ${shellQuote(`${name}:tabwire-remote.json`)}
  ssh -o ExitOnForwardFailure=yes -R ${tunnel} ${shellQuote(name)}

There, give the agent this MCP server:
  tabwire mcp --remote ~/tabwire-remote.json`);
}

export async function listRemotes({ browser }: RemoteOptions): Promise<void> {
  const remotes = await (await new LocalHost(browser).connect()).peer.request('listRemotes', {});
  for (const { id, name, via, address, problem } of remotes)
    console.log([id, JSON.stringify(name), via, address, problem].filter(Boolean).join(' '));
  if (remotes.length === 0) console.log('There are no remotes.');
}

export async function revokeRemote(which: string, { browser }: RemoteOptions): Promise<void> {
  const { peer } = await new LocalHost(browser).connect();
  const meant = (await peer.request('listRemotes', {})).filter(({ id, name }) => id === which || name === which);
  if (meant.length === 0) throw new TabwireError(`There is no remote "${which}". See "tabwire remote list".`);
  for (const { id } of meant) await peer.request('revoke', { id });
  console.log(`revoked ${which}`);
}
