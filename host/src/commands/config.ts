// `tabwire config`: prints the entry for a client's MCP config.
import { type ClientConnection, type ClientName, clientConfig, clients } from '../../../protocol/clients.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { runningHosts } from '../control/running-hosts.ts';
import { stdioConnection } from '../install/launcher.ts';
import { knownProfiles, mcpUrl } from '../state/browser-profile.ts';

export interface ConfigOptions {
  browser?: string;
  stdio?: boolean;
  allTabs?: boolean;
}

function httpConnection(browser: string | undefined): ClientConnection {
  const all = knownProfiles();
  if (all.length === 0) {
    throw new TabwireError('There is no token yet. Run "tabwire setup", then switch Tabwire on in its options page.');
  }
  const hosts = runningHosts();
  const running = all.filter(({ name }) => hosts.some((host) => host.name === name));
  const meant = browser ? all.filter(({ name }) => name === browser) : running.length > 0 ? running : all;
  const [profile, ...others] = meant;
  if (!profile?.port || others.length > 0) {
    throw new TabwireError(`Say which browser with --browser: ${all.map(({ name }) => name).join(', ')}.`);
  }
  return { url: mcpUrl(profile.port), token: profile.token };
}

export function config(client: ClientName, { browser, stdio, allTabs }: ConfigOptions): void {
  const takesUrl = !!clients[client].http;
  // A client that takes no URL is a desktop app, which has no working folder to be confined to.
  const args = [...(allTabs || !takesUrl ? ['--all-tabs'] : []), ...(browser ? ['--browser', browser] : [])];
  console.log(clientConfig(client, takesUrl && !stdio ? httpConnection(browser) : stdioConnection('mcp', ...args)));
}
