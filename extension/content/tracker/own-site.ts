// In an identity or a forward, mends the addresses on `localhost` that the debugger cannot reroute: a socket's, a form's,
// and a call's on the page's own port, for which the browser would leave the cookies out.
import { LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { isForwardHostname } from '../../../protocol/forwards.ts';
import { ownProperty } from '../../shared/inert.ts';
import { OWN_SITE_FLAG } from '../../shared/own-site.ts';
import { listen } from './built-ins.ts';
import { type Around, patch, patchConstructor } from './patch.ts';

/** Not `location`: a popup keeps the window of its first, blank page. */
const page = parseUrl(origin);

function ownAddress(given: unknown, onAnyPort: boolean): unknown {
  if (!page || !ownProperty(window, Symbol.for(OWN_SITE_FLAG))) return given;
  const url = typeof given === 'string' || given instanceof URL ? parseUrl(`${given}`) : undefined;
  if (!url || !LOOPBACK_NAMES.includes(url.hostname) || !(onAnyPort || url.port === page.port)) return given;
  url.hostname = page.hostname;
  return url.href;
}

function mending(index: number, onAnyPort = false): Around<unknown> {
  return (call, args) => call(args.map((each, at) => (at === index ? ownAddress(each, onAnyPort) : each)));
}

/** A form that is redirected arrives as cross-site, which servers take for a forgery. */
function mendAttribute(element: unknown, name: string, onAnyPort: boolean): void {
  const given = element instanceof Element ? element.getAttribute(name) : null;
  const mended = ownAddress(given, onAnyPort);
  if (mended !== given) (element as Element).setAttribute(name, `${mended}`);
}

export function keepAddressesInOwnSite(): void {
  if (!page?.hostname.endsWith('.localhost')) return;
  patch(window, 'fetch', mending(0));
  patch(XMLHttpRequest.prototype, 'open', mending(1));
  patchConstructor('Request', mending(0));
  patchConstructor('EventSource', mending(0));
  // A forward's other ports are not known here, and are left to its listener.
  const onAnyPort = !isForwardHostname(page.hostname);
  patchConstructor('WebSocket', mending(0, onAnyPort));
  patch(HTMLFormElement.prototype, 'submit', (call, args, form) => {
    mendAttribute(form, 'action', onAnyPort);
    return call(args);
  });
  const mendForm = (event: Event) => {
    mendAttribute(event.target, 'action', onAnyPort);
    mendAttribute((event as SubmitEvent).submitter, 'formaction', onAnyPort);
  };
  listen(window, 'submit', mendForm, { capture: true });
}
