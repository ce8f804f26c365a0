// Where an address that an agent gives leads: to a forward's name, into an identity, or nowhere.
import { LOOPBACK_NAMES, resolveAddress } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { Identity } from '../access/site-aliases.ts';
import { identityHostname, inIdentity, parseIdentity } from '../model/site-aliases.ts';
import type { Call, TabCall } from './tool.ts';

const NOT_LOOPBACK =
  'An identity needs an app on localhost, 127.0.0.1 or [::1], since it works by showing the app as NAME.localhost. No tab was opened. Give such an address, or leave identity out to go as the user.';

/** The address that the agent means, with its masks restored, if it may go there. */
function destination(call: Call, given: string, name?: string): { url: string; identity?: Identity } {
  const { browser } = call;
  const arrivalOf = (url: URL) => {
    const arrival = browser.arrivalOf(url);
    const identitys = name === undefined ? undefined : inIdentity(name, arrival);
    return { arrival: identitys ?? arrival, isIdentitys: !!identitys };
  };
  const typed = resolveAddress(given);
  const url = resolveAddress(call.restore(given, arrivalOf(typed).arrival.origin, 'url'));
  if (url.origin !== typed.origin)
    throw new TabwireError('A mask cannot stand in the host of an address. Write the host out.');
  const { arrival, isIdentitys } = arrivalOf(url);
  const usualName = LOOPBACK_NAMES.includes(url.hostname) ? url.hostname : browser.identityAt(arrival)?.usualName;
  const identity =
    name && isIdentitys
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
  const wanted = parseIdentity(name);
  const identity = await call.browser.claimIdentity(wanted);
  // A blank tab can be given mocks or a size before the app loads. A remote's identities lie under its forwards' name.
  if (resolveAddress(given).href === 'about:blank' && call.agent.scope.kind !== 'remote')
    return { url: 'about:blank', identity: { identity, hostname: identityHostname(identity), usualName: 'localhost' } };
  if (!inIdentity(identity, resolveAddress(given))) {
    const isUsers = inIdentity(wanted, resolveAddress(given));
    throw new TabwireError(
      isUsers
        ? `The user works under ${identityHostname(wanted)}, so no tab was opened. Give the address on localhost.`
        : NOT_LOOPBACK,
    );
  }
  return destination(call, given, identity);
}

export function destinationIn({ call, view }: TabCall, given: string): string {
  return destination(call, given, call.browser.identityOf(view.info)?.identity).url;
}
