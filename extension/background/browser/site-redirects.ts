// The browser's own rules that lead from a loopback name to a site alias. They hold without the debugger.
import browser from 'webextension-polyfill';
import type { ForwardInfo } from '../../../protocol/wire.ts';

export type RedirectRule = Omit<chrome.declarativeNetRequest.Rule, 'id'>;
type Condition = chrome.declarativeNetRequest.RuleCondition;

export const DOCUMENTS: Condition['resourceTypes'] = ['main_frame', 'sub_frame'];
export const PRIORITY = { block: 1, forward: 2, tab: 3, page: 5 };

export const addressesOf = (schemes: string, port: string, prefix = ''): string =>
  `^${schemes}://([^/]*@)?(${prefix}localhost\\.?|127\\.0\\.0\\.1|\\[::1\\])${port}/`;
export const portIn = (port: number, usual: number): string => (port === usual ? '' : `:${port}`);

export function redirect(host: string, priority: number, condition: Condition): RedirectRule {
  return { priority, action: { type: 'redirect', redirect: { transform: { host } } }, condition };
}

/**
 * The listener cannot answer inside TLS, so https is redirected here. Nor would it see a request for `localhost` that
 * HTTP/2 puts on the forward's own connection, as it may when one certificate has both names.
 */
function tlsRules({ hostname, browserPort }: ForwardInfo): RedirectRule[] {
  const foreign = (schemes: string) => ({
    regexFilter: addressesOf(schemes, portIn(browserPort, 443), '[^/:]*'),
    excludedRequestDomains: [hostname],
  });
  return [
    redirect(hostname, PRIORITY.forward, { ...foreign('https'), resourceTypes: DOCUMENTS }),
    redirect(hostname, PRIORITY.forward, { ...foreign('https'), initiatorDomains: [hostname] }),
    { priority: PRIORITY.block, action: { type: 'block' }, condition: foreign('(https|wss)') },
  ];
}

/** Replaces all rules by those for these forwards, and the `others`. */
export async function setSiteRedirects(forwards: ForwardInfo[], others: RedirectRule[]): Promise<void> {
  const wanted = [...forwards.flatMap(tlsRules), ...others];
  const rules = browser.declarativeNetRequest;
  await rules.updateSessionRules({
    removeRuleIds: (await rules.getSessionRules()).map(({ id }) => id),
    addRules: wanted.map((rule, index) => ({ ...rule, id: index + 1 })),
  });
}
