// The browser's own rules that lead from a loopback name to a site of its own. They hold without the debugger.
import browser from 'webextension-polyfill';
import type { ForwardInfo } from '../../../protocol/wire.ts';
import { identityHostname } from '../model/site-aliases.ts';

type Rule = Omit<chrome.declarativeNetRequest.Rule, 'id'>;
type Condition = chrome.declarativeNetRequest.RuleCondition;

export interface IdentityTabs {
  name: string;
  hostname: string;
  tabIds: number[];
}

const DOCUMENTS: Condition['resourceTypes'] = ['main_frame', 'sub_frame'];
const PRIORITY = { block: 1, forward: 2, tab: 3, page: 5 };

const addressesOf = (schemes: string, port: string, prefix = ''): string =>
  `^${schemes}://([^/]*@)?(${prefix}localhost\\.?|127\\.0\\.0\\.1|\\[::1\\])${port}/`;
const portIn = (port: number, usual: number): string => (port === usual ? '' : `:${port}`);
const ANY_PORT = '(:\\d+)?';

function redirect(host: string, priority: number, condition: Condition): Rule {
  return { priority, action: { type: 'redirect', redirect: { transform: { host } } }, condition };
}

/**
 * The listener cannot answer inside TLS, so https is redirected here. Nor would it see a request for `localhost` that
 * HTTP/2 puts on the forward's own connection, as it may when one certificate has both names.
 */
function tlsRules({ hostname, browserPort }: ForwardInfo): Rule[] {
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

/** By the page as well as by the tab, since a popup sends its first request before its tab is known. */
function documentRules({ name, hostname, tabIds }: IdentityTabs, forwards: ForwardInfo[]): Rule[] {
  const leadTo = (host: string, port: string, precedence: number) => {
    const documents = { regexFilter: addressesOf('https?', port), resourceTypes: DOCUMENTS };
    return [
      redirect(host, PRIORITY.tab + precedence, { ...documents, tabIds }),
      redirect(host, PRIORITY.page + precedence, { ...documents, initiatorDomains: [hostname] }),
    ];
  };
  return [
    ...leadTo(identityHostname(name), ANY_PORT, 0),
    ...forwards.flatMap((each) => leadTo(identityHostname(name, each.hostname), portIn(each.browserPort, 80), 1)),
  ];
}

/** What the debugger does not reroute arrives under the user's name, and so neither takes nor leaves a cookie. */
function cookieRules(identities: IdentityTabs[], routedTabIds: number[]): Rule[] {
  if (identities.length === 0) return [];
  const action: Rule['action'] = {
    type: 'modifyHeaders',
    requestHeaders: [{ header: 'cookie', operation: 'remove' }],
    responseHeaders: [{ header: 'set-cookie', operation: 'remove' }],
  };
  const initiatorDomains = identities.map(({ hostname }) => hostname);
  const conditions: Condition[] = [
    { regexFilter: addressesOf('wss?', ANY_PORT) },
    { regexFilter: addressesOf('https?', ANY_PORT), ...(routedTabIds.length > 0 && { excludedTabIds: routedTabIds }) },
  ];
  return conditions.map((condition) => ({ action, condition: { ...condition, initiatorDomains } }));
}

/** Replaces all rules. `routedTabIds` are the tabs whose requests the debugger reroutes. */
export async function setSiteRedirects(
  forwards: ForwardInfo[],
  identities: IdentityTabs[],
  routedTabIds: number[],
): Promise<void> {
  const wanted = [
    ...forwards.flatMap(tlsRules),
    ...identities.flatMap((identity) => documentRules(identity, forwards)),
    ...cookieRules(identities, routedTabIds),
  ];
  const rules = browser.declarativeNetRequest;
  await rules.updateSessionRules({
    removeRuleIds: (await rules.getSessionRules()).map(({ id }) => id),
    addRules: wanted.map((rule, index) => ({ ...rule, id: index + 1 })),
  });
}
