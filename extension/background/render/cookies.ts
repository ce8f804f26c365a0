// Why Chrome rejected a cookie or held one back, in words.
import { joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { CookieFault, PageRequest } from '../model/request.ts';

const LISTED = 8;
const short = (text = ''): Phrase => quoted(text, { max: 100 });

const MEANINGS: [RegExp, (cookie: CookieFault) => Phrase][] = [
  [/NotOnPath/, ({ path }) => say`its Path=${short(path)} does not cover this URL`],
  [/DomainMismatch/, ({ domain }) => say`it is for ${short(domain)} only`],
  [/InvalidDomain/, () => say`its Domain does not match this host`],
  [/SameSiteNoneInsecure/, () => say`SameSite=None needs Secure`],
  [/SameSiteUnspecified/, () => say`without SameSite it counts as Lax, and the request is cross-site`],
  [/SameSite(?:Strict|Lax)/, () => say`its SameSite rules out a cross-site request`],
  [/OverwriteSecure/, () => say`it would replace a Secure cookie over http`],
  [/SecureOnly/, () => say`it is Secure and the connection is not`],
  [/ThirdParty|UserPreferences/, () => say`the browser's settings block it`],
  [/InvalidPrefix/, () => say`it breaks the rules of its __Host- or __Secure- prefix`],
  [/ExceedsMaxSize/, () => say`it is over 4096 bytes`],
  [/SyntaxError|DisallowedCharacter/, () => say`it is malformed`],
];

export function cookieFault(cookie: CookieFault): Phrase {
  const reasons = cookie.reasons.map((reason) => {
    const code = reason.replace(/^Exclude/, '');
    const meaning = MEANINGS.find(([pattern]) => pattern.test(code))?.[1](cookie);
    return meaning ? say`${meaning} (${own(code)})` : own(code);
  });
  return say`cookie ${short(cookie.name)}: ${joined('; ', ...reasons)}`;
}

export function cookieLines({ rejected = [], heldBack = [] }: PageRequest, withHeldBack: boolean): Phrase[] {
  return [
    ...rejected.slice(0, LISTED).map((cookie) => say`rejected ${cookieFault(cookie)}`),
    ...heldBack.slice(0, withHeldBack ? LISTED : 0).map((cookie) => say`held back ${cookieFault(cookie)}`),
  ];
}
