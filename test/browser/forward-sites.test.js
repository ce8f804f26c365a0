// A forward shares no cookie, storage or script with the user's other local apps, and other programs pass as they are.
import { once } from 'node:events';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { useBrowser } from '../support/fixture.js';
import { runningForward } from '../support/forwards.ts';
import { scratch } from '../support/processes.ts';
import { freePort } from '../support/site.ts';
import { dial, tcpServer } from '../support/tcp.ts';

const t = useBrowser({ flags: ['--ignore-certificate-errors'] });
const USERS_HOSTS = ['localhost', '127.0.0.1'];
const GREEDY = ['mine=far', 'mine=far; Domain=localhost', 'own=1'];
/** What the far side was sent. */
const heard = [];
let [far, forward, aliases] = [];

function answer({ headers, url }, response) {
  heard.push({ url, host: headers.host ?? headers[':authority'], cookie: headers.cookie });
  const isScript = url.endsWith('.js');
  response.writeHead(200, {
    'content-type': isScript ? 'text/javascript' : 'text/html',
    'access-control-allow-origin': '*',
    'access-control-allow-headers': '*',
    'set-cookie': GREEDY,
    ...(url === '/clear' && { 'clear-site-data': '"cookies", "storage"' }),
  });
  response.end(isScript ? 'self.ranFarCode = true' : 'far page');
}

async function serve(server, port = 0) {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function expectApart() {
  expect(heard.filter(({ cookie }) => cookie?.includes('user'))).toEqual([]);
  const { cookies } = await t.user.send('Storage.getCookies');
  const users = cookies.filter(({ domain }) => !domain.includes('fwd-'));
  expect(users.map(({ domain, name, value }) => `${domain} ${name}=${value}`).sort()).toEqual([
    '127.0.0.1 mine=user',
    'localhost mine=user',
  ]);
}

beforeAll(async () => {
  far = http.createServer(answer);
  new WebSocketServer({ server: far })
    .on('headers', (headers) => headers.push(...GREEDY.map((cookie) => `Set-Cookie: ${cookie}`)))
    .on('connection', (socket, { url, headers }) => {
      heard.push({ url, cookie: headers.cookie });
      socket.on('message', (data) => socket.send(`echo ${data}`));
    });
  forward = await runningForward(t.agent, await serve(far));
  const hasIpv6 = await tcpServer(() => {}, '::1').then(
    ({ close }) => close() ?? true,
    () => false,
  );
  aliases = [...USERS_HOSTS, ...(hasIpv6 ? ['[::1]'] : [])].map((host) => `${host}:${forward.browserPort}`);
  for (const host of USERS_HOSTS) await t.show('', { host, headers: { 'set-cookie': 'mine=user' } });
});
afterAll(() => far.close().closeAllConnections());

test('every address leads to its own site, for an agent, the user and a redirect', async () => {
  expect(await forward.status()).toContain(forward.address);
  for (const url of [`:${forward.browserPort}`, ...aliases, t.site.at(`/redirect?to=http://${aliases[0]}/`)]) {
    expect(await t.go(url)).toContain('far page');
    expect(await t.value('location.href')).toBe(forward.address);
  }
  for (const alias of [...aliases, `app.test:${forward.browserPort}`])
    await t.user.opens(`http://${alias}/clear`, `${forward.address}clear`);
  expect(new Set(heard.map(({ host }) => host))).toEqual(new Set([new URL(forward.address).host]));
  await expectApart();
});

test.each(['its own', "the user's"])('requests and WebSockets from %s page work, without cookies', async (whose) => {
  await t.go(whose === 'its own' ? forward.address : t.site.page('', { host: 'localhost' }));
  const tryAll = async (alias) => [
    await (await fetch(`http://${alias}/`, { method: 'POST', body: '1', headers: { 'x-app': '1' } })).text(),
    (await fetch(`http://${alias}/clear`, { mode: 'no-cors', credentials: 'include' })).type,
    await new Promise((resolve) => {
      const socket = new WebSocket(`ws://${alias}/`);
      socket.onopen = () => socket.send('hi');
      socket.onmessage = socket.onerror = ({ data }) => resolve(data);
    }),
    await new Promise((resolve) => {
      const script = Object.assign(document.createElement('script'), { src: `http://${alias}/far.js` });
      document.head.append(script);
      script.onload = script.onerror = () => resolve(!!self.ranFarCode);
    }),
  ];
  for (const alias of aliases)
    expect(await t.value(`(${tryAll})('${alias}')`)).toEqual([
      'far page',
      whose === 'its own' ? 'basic' : 'opaque',
      'echo hi',
      whose === 'its own',
    ]);
  await expectApart();
});

test('its page calls an API at localhost with credentials, also as an identity', async () => {
  const api = http.createServer(({ headers: { origin, authorization, cookie = 'none' } }, response) =>
    response
      .writeHead(200, {
        'access-control-allow-origin': `http://localhost:${forward.browserPort}`,
        'access-control-allow-credentials': 'true',
        'access-control-allow-headers': 'authorization',
      })
      .end(`${origin} ${authorization} ${/as=\w+/.exec(cookie)}`),
  );
  onTestFinished(() => api.close().closeAllConnections());
  const { browserPort } = await runningForward(t.agent, await serve(api));
  const call = `fetch('http://localhost:${browserPort}/', { credentials: 'include', headers: { authorization: 'token' } })`;
  for (const identity of [undefined, 'alice']) {
    const opened = await t.call('open_tab', { url: `:${forward.browserPort}`, identity });
    expect(opened).toContain(identity ? forward.address.replace('//', '//alice.') : forward.address);
    expect(await t.value(`/as=/.test(document.cookie)`)).toBe(false);
    expect(await t.value(`(document.cookie = 'as=${identity}', await (await ${call}).text())`)).toBe(
      `http://localhost:${forward.browserPort} token as=${identity}`,
    );
  }
  await t.call('open_tab', { url: 'about:blank' });
  await expectApart();
});

test("the user's own app on that port sends it nothing, and keeps its service worker", async () => {
  const browserPort = await freePort();
  const own = http.createServer(({ url }, response) =>
    response
      .writeHead(200, { 'content-type': url === '/' ? 'text/html' : 'text/javascript' })
      .end(url === '/' ? 'Mine' : ''),
  );
  await serve(own, browserPort);
  await t.go(`:${browserPort}`);
  const register = 'navigator.serviceWorker.register("/sw.js").then(() => navigator.serviceWorker.ready).then(() => 1)';
  const workers = () => t.value('navigator.serviceWorker.getRegistrations().then((all) => all.length)');
  await t.value(register);
  own.close().closeAllConnections();
  const { id } = await runningForward(t.agent, far.address().port, { browserPort });
  expect(await t.value(`fetch('/draft', { method: 'POST', body: 'private' }).then(({ status }) => status)`)).toBe(403);
  await t.call('open_tab', { url: `:${browserPort}` });
  await t.value(register);
  await t.call('stop_forward', { id });
  await expect.poll(workers, { timeout: 10_000 }).toBe(0);
  const [usersTab] = await t.user.inWorker(() => chrome.tabs.query({ url: 'http://localhost/' }));
  expect(
    await t.value('navigator.serviceWorker.getRegistrations().then((all) => all.length)', { tabId: usersTab.id }),
  ).toBe(1);
});

test("one scope's forwards are one site, and another's are not", async () => {
  const agent = await t.browser.agentIn(scratch());
  const port = far.address().port;
  const forwards = [forward, ...(await Promise.all([runningForward(t.agent, port), runningForward(agent, port)]))];
  const [first, second, others] = forwards.map(({ address }) => new URL(address).hostname);
  expect(second).toBe(first);
  expect(others).not.toBe(first);
});

test('https leads there too, and a program may use any name', async () => {
  const altNames = ['localhost', new URL(forward.address).hostname].map((value) => ({ type: 2, value }));
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'dev' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames }],
  });
  const server = http2.createSecureServer({ cert, key, allowHTTP1: true }, answer);
  const { browserPort, address, helper } = await runningForward(t.agent, await serve(server));
  onTestFinished(() => helper.stop().then(() => void server.close()));
  const secure = address.replace('http', 'https');
  for (const host of USERS_HOSTS) {
    await t.user.opens(`https://${host}:${browserPort}/`, secure);
    expect(await t.go(`https://${host}:${browserPort}/`)).toContain('far page');
    await t.value(
      `fetch('https://${host}:${browserPort}/', { mode: 'no-cors', credentials: 'include' }).then(() => 0)`,
    );
    const options = {
      host: '127.0.0.1',
      port: browserPort,
      headers: { host },
      rejectUnauthorized: false,
      agent: false,
    };
    expect((await once(https.get(options), 'response'))[0].resume().statusCode).toBe(200);
  }
  expect(await t.refused('navigate', { url: `https://app.test:${browserPort}/` })).toContain('UNRECOGNIZED_NAME');
  await expectApart();
});

test('a program is not redirected, and a server may speak first', async () => {
  expect((await fetch(`http://127.0.0.1:${forward.browserPort}/`, { redirect: 'manual' })).status).toBe(200);
  const mail = await tcpServer((socket) => socket.write('220 ready\r\n'));
  onTestFinished(mail.close);
  const socket = dial((await runningForward(t.agent, mail.port)).browserPort);
  expect(`${await once(socket, 'data')}`).toBe('220 ready\r\n');
  socket.destroy();
});
