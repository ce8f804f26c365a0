// `tabwire open`: opens a link in the workspace or in the system's browser.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { isWebUrl, parseUrl, resolveAddress } from '../../../protocol/address.ts';
import { ignore, within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { LocalHost } from '../control/client.ts';
import { currentWorkspace } from '../workspace/identify.ts';

/**
 * An opener that has to start the browser does not exit until the browser does, so it is not waited for beyond this.
 */
const OPENER_MS = 1500;
/**
 * Schemes without `//` are named one by one: `admin:pw@localhost` has the same shape, and the system may search for it.
 */
const APP_SCHEME = /^(?:callto|cursor|facetime|geo|magnet|ms-[a-z-]+|news|sips?|spotify|vscode(?:-insiders)?|xmpp):\S/i;

/** Programs that honour BROWSER also pass it files and other schemes. */
function urlOf(address: string): URL {
  if (fs.statSync(address, { throwIfNoEntry: false })?.isFile()) return pathToFileURL(address);
  return (APP_SCHEME.test(address) && parseUrl(address)) || resolveAddress(address);
}

async function openInSystem({ href }: URL): Promise<void> {
  const openers: Partial<Record<NodeJS.Platform, string[]>> = {
    darwin: ['open'],
    win32: ['rundll32', 'url.dll,FileProtocolHandler'],
  };
  const [program = '', ...args] = openers[process.platform] ?? ['xdg-open'];
  // With BROWSER set to `tabwire open`, xdg-open would hand the link straight back.
  const opener = spawn(program, [...args, href], {
    env: { ...process.env, BROWSER: undefined },
    stdio: 'ignore',
    detached: true,
  });
  const [code] = (await within(OPENER_MS, once(opener, 'exit')).catch(() => [1])) ?? [0];
  if (code !== 0)
    throw new TabwireError(`The system could not open ${href} (${program} failed or is missing). Open it yourself.`);
}

export async function open(address: string, options: { browser?: string }): Promise<void> {
  const url = urlOf(address);
  const scope = currentWorkspace();
  const connection = isWebUrl(url) ? await new LocalHost(options.browser).connect().catch(ignore) : undefined;
  const taken = await connection?.peer.request('openLink', {
    agent: { id: `call:${scope.id}`, name: 'tabwire open', scope },
    url: url.href,
  });
  if (!taken) await openInSystem(url);
}
