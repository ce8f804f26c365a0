// Tells whether a name such as `apiKey` announces a secret, and whether the value under it really looks like one.

/** People choose a `password`, so it may be words. A `token` is generated. A `hint` is as often something else. */
export type NameKind = 'password' | 'token' | 'hint';

// Names are tested as lower-case words, and must end in the word that means a secret: `token_type` is no secret.
const FILLER =
  /(?: (?:\d+|value|string|hash|digest|b64|base(?: 64)?|confirm(?:ation)?|again|repeat|verify|new|old|current|plain|raw|text|input|field|required|optional))+$/;
const PASSWORD =
  /(?:pass ?(?:word|wd|phrase|code)|passwort|kennwort|contraseña|mot de passe|(?:^| )(?:pwd?|senha|m?pin(?: code| number)?|cv[cv](?: code)?|csc)|(?:^|(?:^| )(?:user|admin|root|db|smtp|mail|ftp|redis|mysql|auth|login|new|old|current|confirm|txt) ?)pass|(?:card|\bcc) ?(?:number|num|no)|(?:security|card verification) ?code|^(?:credit|debit) card|(?:recovery|seed) phrase)$/;
const ABOUT_A_PASSWORD = /(?:^| )(?:show|hide|forgot(?:ten)?|has|is|use|remember|toggle|map|gpio|led)(?: |$)/;
const TOKEN =
  /(?:secret|token|(?:api|private|access|secret|signing|encryption|master|subscription|session|auth|account|app|client|license|role) ?key|authorization|sess(?:ion)? ?id|code verifier|saml ?response|(?:^| )(?:jwt|csrf|xsrf|t?otp|bearer))$/;
const PUBLIC_TOKEN =
  /(?:^| )(?:page|paging|pagination|next|prev|previous|continuation|cursor|sync|delta|cancel(?:lation)?|design|color|theme|public|publishable) ?(?:api )?(?:token|key)$/;
const HINT =
  /(?:credentials?|secrets|tokens|passwords|(?:api|access) ?keys|session|wpnonce|(?:^| )(?:auth|sid|sess|pass))$/;

function wordsOf(name: string): string {
  return name
    .slice(-80)
    .replace(/\([^()]*\)/g, ' ')
    .replace(/([a-z])(?=[A-Z\d])|([A-Z])(?=[A-Z][a-z]{2}|\d)/g, '$1$2 ')
    .toLowerCase()
    .replace(/[^a-zñ\d]+/g, ' ')
    .trim()
    .replace(FILLER, '');
}

export function kindOfName(name: string): NameKind | undefined {
  const words = wordsOf(name);
  if (PASSWORD.test(words)) return ABOUT_A_PASSWORD.test(words) ? 'hint' : 'password';
  if (TOKEN.test(words)) return PUBLIC_TOKEN.test(words) ? undefined : 'token';
  return HINT.test(words) ? 'hint' : undefined;
}

/** Whether a field's name, id or label says that it holds a password, a PIN, or a card's number or code. */
export function isPasswordName(name: string): boolean {
  // A label may go on: "Password for ann", "Password, at least 8 characters".
  return kindOfName(name.slice(0, 200).replace(/ (?:for|to) .*|, .*/, '')) === 'password';
}

const PLACEHOLDER =
  /^(?:<[^<>]*>|\[[\w -]*\]|\{\{.*\}\}|[$#]?\{[\w.: -]*\}|\$\(.*\)|\$[A-Z_]+|%\w+%|%s|:[a-z_]+|[\W_]+|[xX]+)$|(?:^|[_ -])your[_ -]|^your[a-z]*$|[_-](?:here|HERE)$|(?:^|[_-])YOUR|^Your[A-Z]|[xX]{6}|\*{3}|•{3}|\.{3}$|^\[secret-\d+\]|^[A-Z]+(?:_[A-Z]+)+$|^(?:TOKEN|SECRET|PASSWORD|APIKEY|REDACTED|TODO)$/;

/** What documentation writes in place of a secret, and what a server has already blanked. */
export function isPlaceholder(value: string): boolean {
  return value.length < 100 && !/^[^\0-\x7f•●…]{3}/.test(value) && PLACEHOLDER.test(value);
}

/** Whether a machine made it: words and identifiers have long runs of lower case, and few digits. */
export function looksRandom(value: string, minLength = 16): boolean {
  const head = value.slice(0, 200);
  if (head.length < minLength || /[^\w.~+/=%:|!*$-]|:\/\//.test(head) || isPlaceholder(head)) return false;
  if (/^\d{4}-\d\d-\d\d(?:T|$)|^\.{0,2}\/[a-z.-]+\//.test(head)) return false;
  return head.split(/[^A-Za-z\d]+/).some((run) => {
    if (run.length < Math.min(minLength, 8) || !/[A-Za-z]/.test(run)) return false;
    const digitGroups = run.match(/\d+/g) ?? [];
    if (digitGroups.length >= 3 || digitGroups.join('').length >= 4) return true;
    const inWords = run.match(/[A-Z]?[a-z]{3,}|[A-Z][a-z](?=[A-Z][a-z]{3})/g)?.join('').length ?? 0;
    return /[a-z]/.test(run) && /[A-Z]/.test(run) ? inWords < run.length * 0.7 : digitGroups.length === 2;
  });
}

/** The scheme before a credential is not masked, since it tells how a request signs in. */
export const AUTH_SCHEME = /^(?:Bearer|Basic|Digest|Negotiate|NTLM|Token|OAuth|DPoP|Api-?Key|AWS4-HMAC-SHA256) +/i;

const NO_CREDENTIAL =
  /^(?:https?:\/\/|\.{0,2}\/[a-z._-]+(?:\/|$)|~\/|[\^~>=]{0,2}\d+\.\d+\.[\dx]+(?:-[a-z.]+\d*)?$|\d{4}-\d\d-\d\d(?:T|$)|#[\da-fA-F]{3,8}$|(?:process|import\.meta)\.env|\[(?:function|object) |(?:same-origin|(?:current|new)-password)$)/;
const STATUS_WORD =
  /^(?:string|number|boolean|object|undefined|unknown|invalid|incorrect|optional|mismatch|default|password|username|secret|hidden|strong|medium|include|present|example|[a-z]{3,}(?:ed|ing))$/;
const MESSAGE_WORD =
  /(?:^|[ _.-])(?:is|are|was|be|must|should|not|no|can|cannot|can't|does|too|least|required|invalid|incorrect|wrong|enter|please|match|characters?|passwords?|field|errors?|de|ist|es|est)(?:[ _.-]|$)/i;

/** A passphrase is bare words. A sentence has a capital, punctuation or words of its own, in any language. */
function isSentence(value: string): boolean {
  if (MESSAGE_WORD.test(value) || /^\p{Lu}\p{Ll}*,? \D*$/u.test(value)) return true;
  return /[^ -~]/.test(value)
    ? !/[\d!-/:-@]/.test(value) || /(?: \S+){3}/.test(value)
    : /(?: \S+){4}/.test(value) && /[A-Z',.]/.test(value);
}

function isOrdinaryText(value: string, kind: NameKind, name: string): boolean {
  if (/\s/.test(value)) return kind === 'token' || name === 'pass' || isSentence(value);
  // Parsers call any word a `token`.
  const shortWord = /^token$/i.test(name) ? 11 : kind === 'token' ? 7 : 5;
  // A label in any language.
  if (/^[A-Z][a-z]{8,}$/.test(value)) return STATUS_WORD.test(value.toLowerCase()) || /^Pass|w[oa]+r[dt]$/.test(value);
  if (/^(?:\p{Lu}\p{Ll}{1,11}|[\p{Lo}\p{Lm}、。]+|[A-Z]{1,5})[:.]?$/u.test(value)) return true;
  if (/^\p{Ll}+$/u.test(value)) return value.length <= shortWord || STATUS_WORD.test(value);
  // An error code, or the key of a translation.
  if (!/^[a-z]+(?:[._-][a-z]+|[A-Z][a-z]{2,})+(?:\.\d{2,3})?$/.test(value)) return false;
  return value.includes('.') || /required|invalid|incorrect|missing|expired|too.?(?:short|long|weak)|^not/i.test(value);
}

/** Both must fit: under a secret's name, a count, a short word, a placeholder or a message is still no secret. */
export function holdsSecret(name: string, value: string): boolean {
  const kind = kindOfName(name);
  if (!kind) return false;
  const bare = value.slice(0, 400).trim().replace(AUTH_SCHEME, '').replace(/….*/s, '');
  if (!bare || isPlaceholder(bare) || NO_CREDENTIAL.test(bare)) return false;
  if (kind === 'hint')
    return looksRandom(bare, 10) || (/sid$|pass$/i.test(name) && /^(?=.*\d)(?=.*[a-z])\S{6,}$/i.test(bare));
  // A test report counts what passed.
  if (/^pass$/i.test(name) && /^(?:\d{1,3}|\d+\.\d+)%?$/.test(bare)) return false;
  if (/^-?\d[\d .-]*$/.test(bare)) return bare.length >= (kind === 'password' || /otp$/i.test(name) ? 3 : 9);
  return bare.length >= (kind === 'password' ? 3 : 5) && !isOrdinaryText(bare, kind, name);
}
