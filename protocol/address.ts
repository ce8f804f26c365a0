// Host names and URLs: which are local, and how an address that an agent typed becomes a URL or a search.
import { TabwireError } from './errors.ts';

const IPV4 = /^(\d+)\.(\d+)\.\d+\.\d+$/;

/** A server that answers under one of these also answers under any name that ends in `.localhost`. */
export const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

/** `hostname` is as `URL` gives it: lower case, with IPv4 in dotted form and IPv6 in brackets. */
export function isLoopbackHost(hostname: string): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || IPV4.exec(hostname)?.[1] === '127';
}

export function isLocalHost(hostname: string): boolean {
  const name = hostname.replace(/\.$/, '');
  if (isLoopbackHost(name) || name === '0.0.0.0' || /\.(localhost|local|test)$/.test(name)) return true;
  const [, first, second = 0] = IPV4.exec(name)?.map(Number) ?? [];
  return first === 10 || (first === 172 && second >= 16 && second <= 31) || (first === 192 && second === 168);
}

/** Whether a host is `parent` or one of its subdomains. */
export function isUnderHost(hostname: string, parent: string): boolean {
  return hostname === parent || hostname.endsWith(`.${parent}`);
}

export function parseUrl(text: string, base?: string): URL | undefined {
  // Not `URL.canParse`: once optimised, Node 20's refuses hosts with Latin-1 letters.
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

/** A host as it is written in a URL: IPv6 in brackets. */
export function urlHost(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

export function isWebUrl(url: URL): boolean {
  return url.protocol === 'http:' || url.protocol === 'https:';
}

const PORT_ONLY = /^:\d+(?:[/?#]|$)/;
const HOST_AND_PORT = /^(?:[^\s/:?#@]+|\[[\da-f:.]+\]):\d+(?:[/?#]|$)/i;
const DOTTED_HOST =
  /^(?:localhost|\[[\da-f:.]+\]|\d+(?:\.\d+){3}|[^\s/:?#@.]+(?:\.[^\s/:?#@.]+)*\.\p{L}[\p{L}\d-]+\.?)(?:[/?#]|$)/iu;
const SCHEME =
  /^(?:[a-z][a-z\d+.-]*:\/\/|(?:about|blob|chrome|data|file|javascript|mailto|sms|tel|vbscript|view-source):)/i;
const MISTYPED_SCHEME = /^(?!https?:)(?:h+t+p+s*|t+ps?|ht+s?|ht?pt+s?|localhost):\/\//i;
/** `URL` accepts quotes and brackets in a host name, and reads `http://http://a` as the host `http`. */
const REAL_HOST = /^(?!https?$)(?:[\w-]+(?:\.[\w-]+)*\.?|\[.*\])$/;

const SEARCH_URL = 'https://duckduckgo.com/';
const MAX_HINT_CHARS = 2000;

/**
 * Turns what one would type into an address bar into a URL. Only plain words become a search.
 * Whether that URL may be opened is decided elsewhere.
 */
export function resolveAddress(address: string): URL {
  const text = address.trim();
  if (!text) throw new TabwireError('The address is empty. Give a URL, ":3000", a host name or text to search for.');
  if (MISTYPED_SCHEME.test(text)) throw invalid(text);
  if (SCHEME.test(text)) return mustParse(text, text);
  if (PORT_ONLY.test(text)) return mustParse(`http://localhost${text}`, text);
  if (HOST_AND_PORT.test(text) || DOTTED_HOST.test(text))
    return mustParse(`${usualScheme(mustParse(`http://${text}`, text).hostname)}://${text}`, text);
  if (!isPlainWords(text) || DOTTED_HOST.test(withoutPunctuation(text))) throw invalid(text);
  return new URL(`${SEARCH_URL}?${new URLSearchParams({ q: text })}`);
}

/** A name without a dot is on the local network, where a certificate would be unusual. */
function usualScheme(hostname: string): string {
  return isLocalHost(hostname) || !/[.:]/.test(hostname) ? 'http' : 'https';
}

function mustParse(url: string, typed: string): URL {
  const parsed = parseUrl(url);
  if (!parsed || (isWebUrl(parsed) && !REAL_HOST.test(parsed.hostname))) throw invalid(typed);
  return parsed;
}

const SCHEME_ATTEMPT = /^(?:(?:h+t+p+s*|t+ps?|ht+s?|ht?pt+s?)(?:[:;]\s*[/\\]*|[/\\]+:?|\s+)|:?\/\/)+/i;
const ADDRESS_ATTEMPT =
  /^(?<host>localhost(?=[.,]?\d+(?:[/?#]|$))|\[[\da-f:.]+\]|[\p{L}\d_.-]*)(?:(?:[:;]\/\/|[\s:;,.]*)(?<port>\d+)(?=[/?#]|$)|(?<badPort>:[^/?#]*))?(?<path>\/[\w./~-]*)?(?<rest>.*)$/isu;

/** What was probably meant, with placeholders for the user name, the password and the query. */
function likelyForm(typed: string): string | undefined {
  // In `a?b=c@d`, what comes before the @ may be a password or a query, so there is no safe hint.
  if (typed.length > MAX_HINT_CHARS || /[?#=&].*@/s.test(typed)) return undefined;
  const text = withoutPunctuation(typed.normalize('NFKC'));
  const scheme = SCHEME_ATTEMPT.exec(text)?.[0] ?? '';
  const hostStart = Math.max(scheme.length, text.lastIndexOf('@') + 1);
  const hasPassword = text.slice(scheme.length, hostStart).includes(':');
  const { host, port, badPort, path = '/', rest = '' } = ADDRESS_ATTEMPT.exec(text.slice(hostStart))?.groups ?? {};
  const hostname = parseUrl(`http://${host || (port || badPort ? 'localhost' : '')}`)?.hostname;
  if (!hostname || !REAL_HOST.test(hostname) || /^[^?#]/.test(rest)) return undefined;
  // A drive letter, another scheme or bare IPv6: any guess would mislead.
  if (/^(?:[a-z]+:(?:\\|\/(?!\/))|::)/i.test(text) && !scheme && host !== 'localhost') return undefined;
  const isPortValid = port !== undefined && Number(port) <= 65_535;
  const portPart = isPortValid ? `:${port}` : port || badPort ? ':PORT' : '';
  // After a name and a colon, what looks like a port and a path may be a password.
  const isPathSafe = portPart !== ':PORT' || isLocalHost(hostname);
  const protocol = /s/i.test(scheme) ? 'https' : /\w/.test(scheme) ? 'http' : usualScheme(hostname);
  const tail = isPathSafe ? `${path}${rest && `${rest[0]}…`}` : '/…';
  return `${protocol}://${hasPassword ? 'USER:PASSWORD@' : ''}${hostname}${portPart}${tail}`;
}

/** The text is never quoted, since it may hold a password or a token. */
function invalid(typed: string): TabwireError {
  const likely = likelyForm(typed);
  const guess = likely ? ` Did you mean ${likely} ? Otherwise give` : ' Give';
  return new TabwireError(
    `That is not a valid address, and only plain words are searched for.${guess} a whole URL such as http://localhost:3000/cart, or ${SEARCH_URL}?q=TEXT to search for any text.`,
  );
}

// Which text may go to a search engine. A mistyped address may hold a token or a password, so text that looks like
// one is refused.

const MAX_SEARCH_CHARS = 1000;

/** The quotes, brackets and full stops that a sentence puts around a word. */
const PUNCTUATION = /^["'`“‘«([{<]+|["'`”’»)\]}>.,:;!?]+$/g;
/** A path or user name; a scheme, port, query or fragment; a parameter; or any of them percent-encoded. */
const ADDRESS_PART = /[/\\@]|[:?;][!-~]|.#.|[\p{L}\d]=|=[\p{L}\d]|%[\da-f]{2}/iu;
/** Terms that only look like part of an address: `TCP/IP`, `std::vector`, `10:30`. */
const TERM = /^(?:[A-Z]{1,5}\/[A-Z\d]{1,4}|[A-Za-z]+(?:::[A-Za-z_]+)+|\d\d?:\d\d)$/;
/** Two words with a slash between them, such as `async/await`. */
const WORD_PAIR = /^(?!localhost)\p{L}{1,12}\/\p{L}{1,12}$/iu;
/** Addresses that a space or the wrong mark has broken, such as `http: devbox` and `localhost 3000`. */
const BROKEN_ADDRESS =
  /^(?:https?:|localhost:|[\w.-]+:\s+\d{4,5}$|(?:https?\s+)?(?:localhost|\d+(?:[.,]\d+){3})[\s:;,.]*\d+$)/i;
/** By itself, each of these is a mistyped host rather than a word. */
const BROKEN_HOST = /localhost|^www[.,]|\w\.\.+\w|^\d+(?:[.,]\d+){2}|:$/i;

function withoutPunctuation(word: string): string {
  return word.replace(PUNCTUATION, '');
}

function isPlainWords(typed: string): boolean {
  if (typed.length > MAX_SEARCH_CHARS) return false;
  // Full-width marks count as the plain ones, and invisible characters hide nothing.
  const text = typed.normalize('NFKC').replace(/\p{Cf}/gu, '');
  const words = text.split(/\s+/).map(withoutPunctuation);
  if (BROKEN_ADDRESS.test(withoutPunctuation(text))) return false;
  if (words.length === 1) return !BROKEN_HOST.test(text) && !ADDRESS_PART.test(words[0] ?? '');
  const isInSentence = (index: number) => index > 0 && words.length > 2;
  return words.every(
    (word, index) => !ADDRESS_PART.test(word) || TERM.test(word) || (isInSentence(index) && WORD_PAIR.test(word)),
  );
}
