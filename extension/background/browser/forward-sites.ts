// What the browser itself must do for the forwards' sites. The host's listener does the rest.
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { FORWARD_ALIASES } from '../../../protocol/forward-line.ts';
import type { ForwardInfo } from '../../../protocol/wire.ts';
import { isStoredStateNewer, writeStoredState } from '../../shared/stored-state.ts';

type Rule = chrome.declarativeNetRequest.Rule;

const storedSchema = z.object({
  forwardedSites: z.array(z.string()).catch([]),
  /** Left by 0.1.0, whose forwards were pages of the loopback names themselves. */
  forwardedPorts: z.array(z.int()).catch([]),
});

/**
 * A service worker would outlive its forward and answer for whatever is next served there. Cookies and storage stay,
 * so that a sign-in outlasts a renewal. The sites are stored, so that a killed browser's are swept when it next starts.
 */
export async function sweepEndedSites(forwards: ForwardInfo[]): Promise<void> {
  if (await isStoredStateNewer()) return;
  const live = forwards.map(({ hostname, browserPort }) => `${hostname}:${browserPort}`);
  const { forwardedSites, forwardedPorts } = storedSchema.parse(
    await browser.storage.local.get(Object.keys(storedSchema.shape)),
  );
  const ended = [
    ...forwardedSites.filter((site) => !live.includes(site)),
    ...forwardedPorts.flatMap((port) => [...FORWARD_ALIASES, '0.0.0.0'].map((host) => `${host}:${port}`)),
  ];
  const [first, ...others] = ended.flatMap((site) => [`http://${site}`, `https://${site}`]);
  if (first)
    await browser.browsingData.remove(
      { origins: [first, ...others] },
      { serviceWorkers: true, cacheStorage: true, cache: true },
    );
  if (first || forwardedSites.join() !== live.join())
    await writeStoredState({ forwardedSites: live, forwardedPorts: [] });
}

function tlsRules({ hostname, browserPort }: ForwardInfo): Omit<Rule, 'id'>[] {
  const port = browserPort === 443 ? '' : `:${browserPort}`;
  const foreign = (schemes: string) => ({
    regexFilter: `^${schemes}://([^/]*@)?([^/:]*localhost\\.?|127\\.0\\.0\\.1|\\[::1\\])${port}/`,
    excludedRequestDomains: [hostname],
  });
  const action = { type: 'redirect', redirect: { transform: { host: hostname } } } as const;
  return [
    { priority: 2, action, condition: { ...foreign('https'), resourceTypes: ['main_frame', 'sub_frame'] } },
    { priority: 2, action, condition: { ...foreign('https'), initiatorDomains: [hostname] } },
    { priority: 1, action: { type: 'block' }, condition: foreign('(https|wss)') },
  ];
}

/**
 * The listener cannot answer inside TLS, so https is redirected here. Nor would it see a request for `localhost` that
 * HTTP/2 puts on the forward's own connection, as it may when one certificate has both names.
 */
export async function redirectTls(forwards: ForwardInfo[]): Promise<void> {
  const rules = browser.declarativeNetRequest;
  await rules.updateSessionRules({
    removeRuleIds: (await rules.getSessionRules()).map(({ id }) => id),
    addRules: forwards.flatMap(tlsRules).map((rule, index) => ({ ...rule, id: index + 1 })),
  });
}
