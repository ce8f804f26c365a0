// Decides whether a connection's first HTTP request is passed on, redirected or refused. A browser uses a connection
// for one host name only, so the first request decides for all that follow.
import { isLoopbackHost, isUnderHost, parseUrl } from '../../../protocol/address.ts';

export interface ForwardSite {
  hostname: string;
  port: number;
}

/**
 * Pass the request on, send `answer` back, or pass on `handshake`, which is a WebSocket's request without its
 * credentials.
 */
export type Ruling = 'pass' | { answer: string } | { handshake: string };

type RequestHeaders = Map<string, string>;

/** The values of Sec-Fetch-Dest for what a page runs or applies as its own. */
const CODE = /script|worker|worklet|style|xslt/;
/** A browser adds these by itself, from what it keeps for the host. */
const CREDENTIAL = /^(?:cookie:|authorization:(?! *bearer ))/i;
const HANDSHAKE_HEADER = /^(?:upgrade|connection|sec-websocket-[a-z]+):[\t -~]*$/i;

const headOf = (lines: string[]): string => `${lines.join('\r\n')}\r\n\r\n`;

function response(status: string, headers: string[], text = ''): string {
  // Without the sandbox, a browser would give this answer access to the cookies of the host name that was asked for.
  const ours = [
    'Content-Security-Policy: sandbox',
    'Cache-Control: no-store',
    'Connection: close',
    'Content-Type: text/plain',
  ];
  return headOf([`HTTP/1.1 ${status}`, ...headers, ...ours, `Content-Length: ${text.length}`]) + text;
}

export const HEAD_TOO_LARGE = response('431 Request Header Fields Too Large', []);
export const NO_WEBSOCKET = response('502 Bad Gateway', [], 'The target did not accept the WebSocket.\n');

function parseHeaders(lines: string[]): RequestHeaders {
  const pairs = lines.map((line) => /^([^:]+):[ \t]*(.*)$/.exec(line) ?? []);
  return new Map(pairs.map(([, name = '', value = '']) => [name.toLowerCase(), value]));
}

/**
 * A page can neither drop nor forge Sec-Fetch-Site, but it is sent only to loopback names, and not with a WebSocket.
 * In those cases Accept-Language is the sign. It is not enough by itself, since Node's `fetch` sends it too.
 */
function isFromBrowser(headers: RequestHeaders, hostname: string): boolean {
  if (headers.has('sec-fetch-site') || headers.has('cookie') || headers.get('user-agent')?.startsWith('Mozilla/'))
    return true;
  return headers.has('accept-language') && (headers.has('origin') || !isLoopbackHost(hostname));
}

/** Only our own redirects are opened to other origins. The target still decides who may read its answer. */
function corsHeaders(headers: RequestHeaders): string[] {
  const echoed = {
    Origin: headers.get('origin'),
    Methods: headers.get('access-control-request-method'),
    Headers: headers.get('access-control-request-headers'),
    Credentials: headers.has('origin') && 'true',
  };
  return Object.entries(echoed).flatMap(([name, value]) => (value ? `Access-Control-Allow-${name}: ${value}` : []));
}

/** Whether following a redirect would hand another page's data to the target, or the target's code to that page. */
function wouldMixSites(method: string, headers: RequestHeaders, site: ForwardSite): boolean {
  const sender = parseUrl(headers.get('origin') ?? headers.get('referer') ?? '');
  if (sender && isUnderHost(sender.hostname, site.hostname)) return false;
  if (method === 'GET' && headers.get('sec-fetch-mode') === 'navigate') return false;
  // Such a page is left over from whatever had the port before.
  const isSameOrigin = headers.get('sec-fetch-site') === 'same-origin' || sender?.host === headers.get('host');
  return isSameOrigin || CODE.test(headers.get('sec-fetch-dest') ?? '');
}

/** `head` is without its closing blank line. */
export function ruleOnRequest(head: string, site: ForwardSite): Ruling {
  const [requestLine = '', ...lines] = head.split(/\r?\n/);
  const [method = '', path = '/'] = requestLine.split(' ');
  const headers = parseHeaders(lines);
  const hostname = parseUrl(`http://${headers.get('host') ?? ''}`)?.hostname ?? '';
  if (isUnderHost(hostname, site.hostname) || !isFromBrowser(headers, hostname)) return 'pass';

  const origin = `http://${site.hostname}:${site.port}`;
  const text = `This port is a Tabwire forward, which has a site of its own: ${origin}/\n`;
  if (wouldMixSites(method, headers, site)) return { answer: response('403 Forbidden', [], text) };
  // A WebSocket follows no redirect, and hot reload often has `localhost` written in.
  if (headers.get('upgrade')?.toLowerCase() === 'websocket')
    return { handshake: headOf([requestLine, ...lines.filter((line) => !CREDENTIAL.test(line))]) };
  const cors = corsHeaders(headers);
  if (method === 'OPTIONS' && headers.has('access-control-request-method'))
    return { answer: response('200 OK', [...cors, 'Access-Control-Max-Age: 0']) };
  return { answer: response('307 Temporary Redirect', [`Location: ${origin}${path}`, ...cors], text) };
}

/** The target's answer to a `handshake`, with nothing left that could act on the host's cookies or storage. */
export function acceptedHandshake(head: string): string | undefined {
  const [status = '', ...lines] = head.split(/\r?\n/);
  if (!/^HTTP\/1\.1 101\b/.test(status)) return undefined;
  return headOf(['HTTP/1.1 101 Switching Protocols', ...lines.filter((line) => HANDSHAKE_HEADER.test(line))]);
}
