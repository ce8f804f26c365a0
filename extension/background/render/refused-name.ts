// What to tell an agent when an app does not accept the host name of an identity or a forward.
import { address, own, type Phrase, say } from '../../shared/phrase.ts';
import type { Problems } from '../model/console.ts';
import type { RefusedName } from '../model/request.ts';

/** Chrome's warning, with the origin that the message was for and the one that the window has. */
const LOST_MESSAGE =
  /'postMessage'.*\('https?:\/\/(localhost|127\.0\.0\.1|\[::1\])[:'].*\('https?:\/\/([a-z\d.-]+\.localhost)[:']/;

/**
 * For a `postMessage` addressed to `localhost`. Tabwire cannot deliver it itself, since the page would not know its
 * sender.
 */
export function lostMessageLine({ listed }: Problems): Phrase {
  const [, usualName, hostname] = listed.map(({ text }) => LOST_MESSAGE.exec(text)).find(Boolean) ?? [];
  return (
    usualName &&
    hostname &&
    say`a message for ${own(usualName)} was dropped, since the app runs as ${address(hostname)} here; have its sender post to that origin, or do this without an identity`
  );
}

export function refusedNameLine({ hostname, usualName, requestId, sign }: RefusedName): Phrase {
  const name = address(hostname);
  if (sign === 'cookie')
    return say`the app refuses the name ${name}: ${requestId} sets a cookie for the domain localhost; have it leave Domain out`;
  if (sign === 'words')
    return say`the app refuses the name ${name} (${requestId}); add it to the app's allowed hosts, origins or sign-in callbacks`;
  if (sign === 'server error')
    return say`if ${requestId} works on ${own(usualName)}, the server may be calling itself at ${name}, which only browsers resolve; add that name to the hosts file`;
  const list = sign === 'origin' ? 'CORS origins' : 'allowed hosts, origins or certificate';
  return say`if ${requestId} works on ${own(usualName)}, the app refuses the name ${name}; add it to the app's ${list}`;
}
