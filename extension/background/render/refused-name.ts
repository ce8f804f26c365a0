import { address, own, type Phrase, say } from '../../shared/phrase.ts';
import type { RefusedName } from '../model/request.ts';

export function refusedNameLine({ hostname, usualName, requestId, sign }: RefusedName): Phrase {
  const name = address(hostname);
  if (sign === 'cookie')
    return say`the app refuses the name ${name}: ${requestId} sets a cookie for the domain localhost; have it leave Domain out`;
  if (sign === 'words')
    return say`the app refuses the name ${name} (${requestId}); add it to the app's allowed hosts, origins or sign-in callbacks`;
  const list = sign === 'origin' ? 'CORS origins' : 'allowed hosts, origins or certificate';
  return say`if ${requestId} works on ${own(usualName)}, the app refuses the name ${name}; add it to the app's ${list}`;
}
