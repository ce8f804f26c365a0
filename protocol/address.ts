import { TabwireError } from './errors.ts';

const IPV4 = /^(\d+)\.(\d+)\.\d+\.\d+$/;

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

export function parseUrl(text: string, base?: string): URL | undefined {
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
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

/** Turns what one would type into an address bar into a URL. Whether that URL may be opened is decided elsewhere. */
export function resolveAddress(address: string): URL {
  const text = address.trim();
  if (!text) throw new TabwireError('The address is empty. Give a URL, ":3000", a host name or text to search for.');
  if (SCHEME.test(text)) return mustParse(text, text);
  if (PORT_ONLY.test(text)) return mustParse(`http://localhost${text}`, text);
  if (HOST_AND_PORT.test(text) || DOTTED_HOST.test(text)) {
    const url = mustParse(`http://${text}`, text);
    // A name without a dot is on the local network, where a certificate would be unusual.
    const plain = isLocalHost(url.hostname) || !/[.:]/.test(url.hostname);
    return plain ? url : mustParse(`https://${text}`, text);
  }
  // A path or port was meant as an address, and would leak to the search engine.
  if (/^(?:\.{0,2}\/|:|[a-z]:\\)/i.test(text)) throw invalid(text);
  return new URL(`https://duckduckgo.com/?${new URLSearchParams({ q: text })}`);
}

function mustParse(url: string, typed: string): URL {
  const parsed = parseUrl(url);
  if (!parsed) throw invalid(typed);
  return parsed;
}

function invalid(text: string): TabwireError {
  const shown = JSON.stringify(text.slice(0, 200));
  return new TabwireError(`${shown} is not a valid address. Give a whole URL such as http://localhost:3000/cart.`);
}
