// A page in an identity or a forward runs on a name under `localhost`, but its code may still ask for `localhost`
// itself.
// The debugger reroutes most such requests. This rewrites the rest: those of sockets, which it cannot pause, and those
// of forms and of calls to the page's port, which would count as cross-origin and lose their cookies.
import { LOOPBACK_NAMES, parseUrl } from '../../../protocol/address.ts';
import { isForwardHostname } from '../../../protocol/forwards.ts';
import { ownProperty } from '../../shared/inert.ts';
import { SITE_ALIAS_FLAG } from '../../shared/page-protocol.ts';
import { listen } from './built-ins.ts';
import { patch, patchConstructor, type Wrapper } from './patch.ts';

/** Not `location`: a popup keeps the window of its first, blank page. */
const page = parseUrl(origin);

function rewritten(given: unknown, onAnyPort: boolean): unknown {
  if (!page || !ownProperty(window, Symbol.for(SITE_ALIAS_FLAG))) return given;
  const url = typeof given === 'string' || given instanceof URL ? parseUrl(`${given}`) : undefined;
  if (!url || !LOOPBACK_NAMES.includes(url.hostname) || !(onAnyPort || url.port === page.port)) return given;
  url.hostname = page.hostname;
  return url.href;
}

function rewritingArgument(index: number, onAnyPort = false): Wrapper<unknown> {
  return (call, args) => call(args.map((each, at) => (at === index ? rewritten(each, onAnyPort) : each)));
}

/** A form that is redirected arrives as cross-site, which servers take for a forgery. */
function rewriteAttribute(element: unknown, name: string, onAnyPort: boolean): void {
  const given = element instanceof Element ? element.getAttribute(name) : null;
  const address = rewritten(given, onAnyPort);
  if (address !== given) (element as Element).setAttribute(name, `${address}`);
}

export function rewriteLocalhostAddresses(): void {
  if (!page?.hostname.endsWith('.localhost')) return;
  patch(window, 'fetch', rewritingArgument(0));
  patch(XMLHttpRequest.prototype, 'open', rewritingArgument(1));
  patchConstructor('Request', rewritingArgument(0));
  patchConstructor('EventSource', rewritingArgument(0));
  // A forward's other ports are not known here, and are left to its listener.
  const onAnyPort = !isForwardHostname(page.hostname);
  patchConstructor('WebSocket', rewritingArgument(0, onAnyPort));
  patch(HTMLFormElement.prototype, 'submit', (call, args, form) => {
    rewriteAttribute(form, 'action', onAnyPort);
    return call(args);
  });
  const rewriteForm = (event: Event) => {
    rewriteAttribute(event.target, 'action', onAnyPort);
    rewriteAttribute((event as SubmitEvent).submitter, 'formaction', onAnyPort);
  };
  listen(window, 'submit', rewriteForm, { capture: true });
}
