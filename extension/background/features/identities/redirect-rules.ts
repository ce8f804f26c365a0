// The browser's rules that keep an identity's tabs and pages under its host name. They hold without the debugger.

import type { ForwardInfo } from '../../../../protocol/wire.ts';
import type { RedirectRule } from '../../browser/site-redirects.ts';
import { addressesOf, DOCUMENTS, PRIORITY, portIn, redirect } from '../../browser/site-redirects.ts';
import { identityHostname } from './names.ts';

export interface IdentityTabs {
  name: string;
  hostname: string;
  tabIds: number[];
}

const ANY_PORT = '(:\\d+)?';

/** By the page as well as by the tab, since a popup sends its first request before its tab is known. */
function documentRules({ name, hostname, tabIds }: IdentityTabs, forwards: ForwardInfo[]): RedirectRule[] {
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

/**
 * A request that the debugger does not reroute reaches `localhost` itself, so it must neither send nor set the user's
 * cookies.
 */
function cookieRules(identities: IdentityTabs[], routedTabIds: number[]): RedirectRule[] {
  if (identities.length === 0) return [];
  const action: RedirectRule['action'] = {
    type: 'modifyHeaders',
    requestHeaders: [{ header: 'cookie', operation: 'remove' }],
    responseHeaders: [{ header: 'set-cookie', operation: 'remove' }],
  };
  const initiatorDomains = identities.map(({ hostname }) => hostname);
  const conditions: chrome.declarativeNetRequest.RuleCondition[] = [
    { regexFilter: addressesOf('wss?', ANY_PORT) },
    { regexFilter: addressesOf('https?', ANY_PORT), ...(routedTabIds.length > 0 && { excludedTabIds: routedTabIds }) },
  ];
  return conditions.map((condition) => ({ action, condition: { ...condition, initiatorDomains } }));
}

/** `routedTabIds` are the tabs whose requests the debugger reroutes. */
export function identityRules(
  identities: IdentityTabs[],
  forwards: ForwardInfo[],
  routedTabIds: number[],
): RedirectRule[] {
  return [
    ...identities.flatMap((identity) => documentRules(identity, forwards)),
    ...cookieRules(identities, routedTabIds),
  ];
}
