// How console messages are written.
import { parseUrl } from '../../../protocol/address.ts';
import { address, bare, fromSite, joined, NO_SITE, type Phrase, say } from '../../shared/phrase.ts';
import type { LocatedMessage, Problems } from '../model/console.ts';
import { appPlace, bestPlace } from '../model/stack.ts';
import { originOf } from '../model/tab-info.ts';
import { cookieFault } from './requests.ts';
import { placePhrase, stackLines } from './stack.ts';

const BRIEF = { max: 500, counting: true, gist: true };

/** No page hears the browser's own messages, nor what another origin's script leaves uncaught. */
function readerOf({ kind, sites, stack }: LocatedMessage): string {
  const site = originOf(sites[0] ?? '');
  const isMuted = kind === 'uncaught' && /^https?:/.test(stack[0]?.url ?? '') && originOf(stack[0]?.url ?? '') !== site;
  return kind === 'browser' || kind === 'request' || isMuted ? NO_SITE : site;
}

/** All but its level. A `brief` one has no stacks. */
export function messagePhrase(message: LocatedMessage, brief: boolean): Phrase {
  const { kind, level, parts, loggedFrom, count, from, about, rejectedCookie, sites, note } = message;
  const [head, ...rest] = parts;
  const logged = (text: string) => bare(text, { form: kind === 'browser' ? 'prose' : 'data', ...(brief && BRIEF) });
  // An error's own stack says more than the place where it was logged.
  const ownStack = rest.find((part) => typeof part !== 'string');
  const stack = ownStack?.length ? ownStack : loggedFrom;
  const place = appPlace([...stack, ...loggedFrom]) ?? (!brief && bestPlace(stack));
  const host = from === 'frame' && parseUrl(sites[0] ?? '')?.host;
  const first = joined(
    ' ',
    rejectedCookie ? say`The browser rejected ${cookieFault(rejectedCookie)}` : logged(`${head ?? ''}`),
    kind === 'request' && !rejectedCookie && about && address(about),
    place && say`at ${placePhrase(place)}`,
    from && say`(in ${from}${host && say` ${address(host)}`})`,
    count > 1 && say`(${count} times)`,
  );
  const stacks = rest.length === 0 && level === 'error' && loggedFrom.length > 1 ? [loggedFrom] : rest;
  const more = brief
    ? [logged(rest.filter((part) => typeof part === 'string').join(''))]
    : stacks.flatMap((part) =>
        typeof part === 'string' ? logged(part) : stackLines(part).map((line) => say`\n${line}`),
      );
  return fromSite(readerOf(message), joined('', first, ...more, note && say`\n${note}`));
}

export function consoleLine(message: LocatedMessage, brief: boolean): Phrase {
  const { kind, level, text, featureLine, sites } = message;
  if (featureLine) return fromSite(originOf(sites[0] ?? ''), featureLine);
  if (kind === 'navigation') return say`-- loaded ${address(text, { site: originOf(text) })}`;
  return kind === 'click' ? say`-- the user clicked ${bare(text)}` : say`${level} ${messagePhrase(message, brief)}`;
}

export function problemLines({ listed, others }: Problems): Phrase[] {
  return [
    ...listed.map((message) => consoleLine(message, true)),
    others > 0 && say`… ${others} more; see console_logs`,
  ];
}
