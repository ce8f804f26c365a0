import { expect, test } from 'vitest';
import { Gate } from '../../host/src/forward/gate.ts';

const SITE = { hostname: 'fwd-0123456789ab.localhost', port: 3000 };
const request = (host, ...headers) => ['GET /a?b HTTP/1.1', `Host: ${host}:3000`, ...headers, '', ''].join('\r\n');
const BROWSER = ['Sec-Fetch-Site: none', 'Cookie: mine=1'];
const SOCKET = ['Upgrade: websocket', 'Origin: http://app.test', 'Accept-Language: en', 'Cookie: mine=1'];

/** Each step is `[side, text]`. Gives what each side got. */
function play(...steps) {
  const got = { target: '', client: '' };
  const to = (side) => (data) => {
    got[side] += data.toString('latin1');
  };
  const gate = new Gate(SITE, { toTarget: to('target'), toClient: to('client'), turnAway: to('client') });
  for (const [side, text] of steps) {
    if (gate.isOpen) got[side === 'client' ? 'target' : 'client'] += text;
    else gate[side === 'client' ? 'fromClient' : 'fromTarget'](Buffer.from(text, 'latin1'));
  }
  return got;
}

test.each([
  request(SITE.hostname, ...BROWSER),
  request(`shop.${SITE.hostname}`, ...BROWSER),
  request('localhost', 'Accept-Language: *', 'Sec-Fetch-Mode: cors'),
  request('api.test', 'User-Agent: curl/8'),
  'x',
  'PING\r\n',
  'LOAD /tmp/file\n',
  '\x16\x00\x00',
])('%j passes as it is', (text) => {
  expect(play(['client', text])).toEqual({ target: text, client: '' });
});

test.each([
  request('localhost', ...BROWSER),
  request('fwd-ffffffffffff.localhost', ...BROWSER),
  request('0.0.0.0', 'Accept-Language: en'),
])('%j is redirected, however it is cut up', (text) => {
  expect(play(['client', text]).target).toBe('');
  for (let at = 1; at < text.length; at++) {
    const { target, client } = play(['client', text.slice(0, at)], ['client', text.slice(at)]);
    expect('GET '.startsWith(target)).toBe(true);
    expect(client).toContain(`307 Temporary Redirect\r\nLocation: http://${SITE.hostname}:3000/a?b\r\n`);
  }
});

test('a response that comes before its request reaches no browser under another name', () => {
  for (const early of ['', '\r\n'].map((junk) => `${junk}HTTP/1.1 200 OK\r\nSet-Cookie: mine=far\r\n\r\n`)) {
    for (const pieces of [[early], [...early]]) {
      const said = pieces.map((piece) => ['target', piece]);
      expect(play(...said, ['client', request('localhost', ...BROWSER)]).client).not.toContain('200 OK');
      expect(play(...said, ['client', request('localhost')]).client).toBe(early);
    }
  }
});

test('a WebSocket under another name gets only a bare acceptance', () => {
  const answered = (head) => play(['client', request('localhost', ...SOCKET)], ['target', head]);
  const { target, client } = answered('HTTP/1.1 101 OK\r\nUpgrade: websocket\nSet-Cookie: a=1\r\n\r\nframe');
  expect(target).not.toContain('mine');
  expect(client).toBe('HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\nframe');
  expect(answered('HTTP/1.1 200 OK\r\nSet-Cookie: a=1\r\n\r\n').client).toMatch(/^HTTP\/1.1 502(?!.*Cookie)/s);
});
