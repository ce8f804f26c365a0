// Where an address that an agent gives leads: to a forward's name, into an identity, or nowhere.
import { LOOPBACK_NAMES, resolveAddress } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Identity } from '../access/site-aliases.ts';
import type { Call, TabCall } from './tool.ts';

/** The address that the agent means, with its masks restored, if it may go there. */
function destination(call: Call, given: string, name?: string): { url: string; identity?: Identity } {
  const { browser } = call;
  const arrivalOf = (url: URL) => {
    const arrival = browser.arrivalOf(url);
    const inIdentity = name === undefined ? undefined : browser.identities.addressIn(name, arrival);
    return { arrival: inIdentity ?? arrival, isInIdentity: !!inIdentity };
  };
  const typed = resolveAddress(given);
  const url = resolveAddress(call.restore(given, arrivalOf(typed).arrival.origin, 'url'));
  if (url.origin !== typed.origin)
    throw new TabwireError('A mask cannot stand in the host of an address. Write the host out.');
  const { arrival, isInIdentity } = arrivalOf(url);
  const usualName = LOOPBACK_NAMES.includes(url.hostname) ? url.hostname : browser.identityAt(arrival)?.usualName;
  const identity =
    name && isInIdentity
      ? { identity: name, hostname: arrival.hostname, usualName: usualName ?? 'localhost' }
      : undefined;
  if (identity) browser.mustReachAsIdentity(arrival);
  else browser.mustReach(arrival.href);
  call.workingOn(url.host || url.href);
  return { url: arrival.href, identity };
}

/** Without a name, the address of an identity that is open leads into it. */
export async function destinationOfNewTab(
  call: Call,
  given: string,
  name?: string,
): Promise<{ url: string; identity?: Identity }> {
  if (name === undefined) return destination(call, given, call.browser.identityAt(resolveAddress(given))?.identity);
  const claimed = await call.browser.identities.claim(call.agent.scope, name, resolveAddress(given));
  return claimed.blankTab ? { url: 'about:blank', identity: claimed.blankTab } : destination(call, given, claimed.name);
}

export function destinationIn({ call, view }: TabCall, given: string): string {
  return destination(call, given, call.browser.identityOf(view.info)?.identity).url;
}
