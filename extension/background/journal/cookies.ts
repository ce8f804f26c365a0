// Why Chrome rejected a cookie or held one back, in words.
import { clip, quote } from '../../shared/text.ts';

export interface CookieFault {
  name: string;
  reasons: string[];
  path?: string;
  domain?: string;
}

const MEANINGS: [RegExp, (cookie: CookieFault) => string][] = [
  [/NotOnPath/, ({ path = '' }) => `its Path=${quote(clip(path, 100))} does not cover this URL`],
  [/DomainMismatch/, ({ domain = '' }) => `it is for ${quote(clip(domain, 100))} only`],
  [/InvalidDomain/, () => 'its Domain does not match this host'],
  [/SameSiteNoneInsecure/, () => 'SameSite=None needs Secure'],
  [/SameSiteUnspecified/, () => 'without SameSite it counts as Lax, and the request is cross-site'],
  [/SameSite(?:Strict|Lax)/, () => 'its SameSite rules out a cross-site request'],
  [/OverwriteSecure/, () => 'it would replace a Secure cookie over http'],
  [/SecureOnly/, () => 'it is Secure and the connection is not'],
  [/ThirdParty|UserPreferences/, () => "the browser's settings block it"],
  [/InvalidPrefix/, () => 'it breaks the rules of its __Host- or __Secure- prefix'],
  [/ExceedsMaxSize/, () => 'it is over 4096 bytes'],
  [/SyntaxError|DisallowedCharacter/, () => 'it is malformed'],
];

export function cookieFault(cookie: CookieFault): string {
  const reasons = cookie.reasons.map((reason) => {
    const code = reason.replace(/^Exclude/, '');
    const meaning = MEANINGS.find(([pattern]) => pattern.test(code))?.[1](cookie);
    return meaning ? `${meaning} (${code})` : code;
  });
  return `cookie ${quote(clip(cookie.name, 100))}: ${reasons.join('; ')}`;
}
