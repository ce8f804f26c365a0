// Several users of one app at once, and a site's storage.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { startSite } from '../support/site.ts';

const t = useBrowser();
const whoIn = ({ headers }) => /who=(\w+)/.exec(headers.cookie)?.[1] ?? 'nobody';
const cookiesOf = async (domain) =>
  (await t.user.send('Storage.getCookies')).cookies
    .filter((cookie) => cookie.domain === domain)
    .map(({ name, value }) => `${name}=${value}`);

describe('identities', () => {
  let [api, home, alice, bob] = [];
  const local = (pathname, site = t.site) => site.at(pathname, 'localhost');
  const asAlice = (code, ...args) => t.value(`(${code})(...${JSON.stringify(args)})`, { tabId: alice });

  beforeAll(async () => {
    api = await startSite();
    // The strictest of APIs: it knows the app by its usual name alone. Its cookie would go to any site's requests.
    const cors = ({ headers }) =>
      headers.origin === local('') && {
        'access-control-allow-origin': headers.origin,
        'access-control-allow-credentials': 'true',
        'access-control-allow-headers': 'authorization',
      };
    const signIn = (name) => `who=${name}; HttpOnly; SameSite=None; Secure`;
    for (const site of [t.site, api]) {
      site.route('/who', (request, response) =>
        response
          .writeHead(200, {
            ...(site === api && cors(request)),
            'set-cookie': `seen=${whoIn(request)}; SameSite=None; Secure`,
          })
          .end(`${whoIn(request)} ${request.headers.authorization ?? ''}`.trim()),
      );
    }
    api.route('/old', (request, response) =>
      response.writeHead(request.method === 'OPTIONS' ? 204 : 307, { ...cors(request), location: '/who' }).end(),
    );
    api.route('/events', (request, response) =>
      response
        .writeHead(200, { ...cors(request), 'content-type': 'text/event-stream' })
        .write(`data: ${whoIn(request)}\n\n`),
    );
    api.sockets.on('connection', (socket, request) => socket.send(whoIn(request)));
    t.site.route('/login', ({ url }, response) =>
      response.writeHead(303, { 'set-cookie': signIn(url.split('?')[1]), location: local('/who') }).end(),
    );
    home = t.site.page(`<a href="${t.site.at('/who')}" target=_blank>Me</a>`, { host: 'localhost' });
    await t.go(local('/login?user'));
  });
  afterAll(() => api.close());

  test('sign in side by side, through a redirect to localhost', async () => {
    const opened = await t.call('open_tab', { url: local('/login?alice'), identity: 'Alice' });
    expect(opened).toContain(`${t.site.at('/who', 'alice.localhost')}\nactive: identity alice\n`);
    alice = tabIdIn(opened);
    bob = tabIdIn(await t.call('open_tab', { url: t.site.at('/login?bob'), identity: 'bob' }));
    for (const [name, tabId] of Object.entries({ alice, bob })) {
      await t.call('navigate', { tabId, url: `:${t.site.port}/who` });
      expect(await t.value('document.body.textContent')).toBe(name);
    }
    expect(await t.call('list_tabs')).toMatch(/alice\.localhost\S+ identity alice .*\n.* identity bob /);
  });

  test('calls with localhost written in have its cookies, on any port', async () => {
    await t.call('navigate', { tabId: alice, url: home });
    const callAll = async (own, other) => {
      const text = async (...args) => fetch(...args).then((answer) => answer.text(), String);
      const firstMessage = (source) =>
        new Promise((resolve) => Object.assign(source, { onmessage: resolve, onerror: resolve })).then(
          ({ data }) => source.close() ?? data,
        );
      const withToken = { credentials: 'include', headers: { authorization: 'token' } };
      return [
        await text(`${own}/who`),
        await text(new Request(`${own}/who`, { method: 'POST', body: '1' })),
        await text(`${other}/who`),
        await text(`${other}/who`, withToken),
        await text(`${other}/old`, withToken),
        await firstMessage(new EventSource(`${other}/events`, { withCredentials: true })),
        await firstMessage(new WebSocket(other.replace('http', 'ws'))),
      ];
    };
    const expected = ['alice', 'alice', 'nobody', 'alice token', 'alice token', 'alice', 'alice'];
    expect(await asAlice(callAll, local(''), local('', api))).toEqual(expected);
  });

  test('forms, redirects and frames that name localhost have its SameSite cookies, and no other host gets them', async () => {
    const echo = t.site.route(
      '/echo',
      ({ headers }, response) => response.end(`${/strict=1/.exec(headers.cookie)} ${headers['sec-fetch-site']}`),
      'localhost',
    );
    const onward = (to) => `/redirect?to=${encodeURIComponent(to)}`;
    const html = `<form method=post action=${echo}><button>Send</button></form><a id=back href=${onward(echo)}>Back</a>
      <a id=away href=${local(onward(t.site.at('/echo', 'app.example')))}>Away</a><iframe src=${echo}></iframe>`;
    const url = t.site.page(html, { headers: { 'set-cookie': 'strict=1; SameSite=Strict' } });
    for (const [selector, heard] of Object.entries({
      button: 'strict=1 same-origin',
      '#back': 'strict=1',
      '#away': 'null',
    })) {
      await t.call('navigate', { tabId: alice, url });
      await t.call('wait_for', { text: 'strict=1' });
      await t.call('click', { selector });
      expect(await t.value('document.body.textContent')).toContain(heard);
    }
    expect(await t.call('snapshot')).toContain("identity alice, but on this site the cookies are the user's own");
    await t.go(home);
  });

  test('a popup is in it, and so is a tab that is opened at its address', async () => {
    const [, popup] = /^opened tab (\d+) /m.exec(await t.call('click', { tabId: alice, selector: 'a' }));
    await t.call('wait_for', { tabId: Number(popup), text: 'alice' });
    expect(await t.call('snapshot')).toMatch(/identity alice.*\n {2}alice$/s);
    await t.call('open_tab', { url: t.site.at('/who', 'bob.localhost') });
    expect(await t.go(local('/who'))).toMatch(/identity bob.*\n {2}bob$/s);
  });

  test("with no agent there, its page still has nothing of the user's", async () => {
    await t.user.sets({ paused: true });
    const hasRule = () =>
      t.user.inWorker(async () =>
        (await chrome.declarativeNetRequest.getSessionRules()).every(({ condition }) => !condition.excludedTabIds),
      );
    await expect.poll(hasRule, { timeout: 10_000 }).toBe(true);
    const func = (url) => fetch(url, { mode: 'no-cors', credentials: 'include' }).then(() => 0);
    const heard = [];
    const url = api.route(
      '/plain',
      (request, response) =>
        response
          .writeHead(200, { 'set-cookie': 'who=lost; SameSite=None; Secure' })
          .end(`${heard.push(whoIn(request))}`),
      'localhost',
    );
    await t.user.inWorker(
      `() => chrome.scripting.executeScript({ target: { tabId: ${alice} }, world: 'MAIN', func: ${func}, args: ['${url}'] })`,
    );
    await t.user.sets({ paused: false });
    expect(heard).toEqual(['nobody']);
    expect((await cookiesOf('localhost')).sort()).toEqual(['seen=user', 'who=user']);
  });

  test('an app that refuses the name is told from one that refuses the user', async () => {
    const answer = (status, say) => local(`/text?${new URLSearchParams({ status, say })}`);
    const open = async (url) => (await t.raw('navigate', { tabId: bob, url })).text;
    expect(await open(answer(400, 'Invalid Host header'))).toMatch(/^the app refuses the name bob\.localhost/m);
    expect(await open(answer(403, 'Admins only'))).not.toContain('refuses the name');
    expect(await open(t.site.page('', { headers: { 'set-cookie': 'a=1; Domain=localhost' } }))).toContain(
      'leave Domain out',
    );
  });

  test('unfit names, other hosts and blocked sites are refused before a tab opens', async () => {
    const tabs = await t.call('list_tabs');
    for (const identity of ['a b', 'a.b', '-a', 'é', 'xn--a', 'fwd-0123456789ab', 'a'.repeat(64)])
      expect(await t.refused('open_tab', { url: home, identity })).toMatch(/cannot be an identity/);
    for (const host of ['app.example', 'app.test', 'bob.localhost'])
      expect(await t.refused('open_tab', { url: t.site.at('/', host), identity: 'carol' })).toMatch(
        /needs an app on localhost/,
      );
    await t.user.sets({ blockedSites: ['127.0.0.1'] });
    expect(await t.refused('open_tab', { url: home, identity: 'carol' })).toMatch(/blocked/);
    expect(await t.call('list_tabs')).not.toContain('alice');
    await t.user.sets({ blockedSites: [] });
    expect((await t.call('list_tabs')).split('\n')).toHaveLength(tabs.split('\n').length);
  });
});

test("the reply names an identity's host name as the cause of a lost message or a server's error", async () => {
  const page = t.site.page(`<button onclick="postMessage('code', 'http://localhost:' + location.port)">Go</button>`);
  await t.call('open_tab', { url: page, identity: 'ann' });
  expect(await t.call('click', { selector: 'button' })).toMatch(
    /^a message for localhost was dropped.* ann\.localhost/m,
  );
  const url = t.site.at('/text?status=500');
  expect(await t.call('open_tab', { url, identity: 'bob' })).toContain('calling itself at bob.localhost');
  await t.call('open_tab', { url: t.site.page('<a href="/text?status=500">Orders</a>'), identity: 'bob' });
  expect(await t.call('click', { selector: 'a' })).toContain('calling itself at bob.localhost');
});

describe('storage', () => {
  const TOKEN = 'k3J9x0Qw7Lm2Zp8Vb5Nc4Rt6';
  const fill = async (token) => {
    Object.assign(localStorage, { tour: 'seen', accessToken: token, long: 'x'.repeat(9000) });
    sessionStorage.tour = '{"step":2}';
    await new Promise((resolve) => Object.assign(indexedDB.open('drafts'), { onsuccess: resolve }));
    await caches.open('v1');
    await navigator.serviceWorker.register('/sw.js');
    return navigator.serviceWorker.ready.then(() => 0);
  };

  beforeAll(async () => {
    await t.call('open_tab', {
      url: t.site.page('', { host: 'other.localhost', headers: { 'set-cookie': 'others=1' } }),
    });
    t.site.file('/sw.js', '');
    const cookies = ['who=charlie; HttpOnly; SameSite=Strict; Path=/auth', 'theme=dark; Max-Age=1000', `sid=${TOKEN}1`];
    await t.show('', { host: 'shop.localhost', headers: { 'set-cookie': cookies } });
    await t.value(`(${fill})('${TOKEN}')`);
  });

  test("lists all of the site's and nothing of another's, with secrets masked", async () => {
    const list = await t.call('storage');
    expect(
      list
        .replace(/secret-\d+|\d{4}-\S+Z|:\d+|x{200}/g, '#')
        .split('\n')
        .slice(1),
    ).toEqual([
      'cookies:',
      '  sid=[#]',
      '  theme=dark until #',
      '  who=[#] HttpOnly SameSite=Strict Path=/auth',
      'local storage:',
      '  "accessToken" = "[#]"',
      '  "long" = "#… (8800 more characters; give its name)"',
      '  "tour" = "seen"',
      'session storage:',
      '  "tour" = {"step"#}',
      'databases:',
      '  "drafts"',
      'caches:',
      '  "v1"',
      'service workers:',
      '  http://shop.localhost#/sw.js',
    ]);
    expect(await t.call('storage', { name: 'long' })).toContain(`"${'x'.repeat(9000)}"`);
  });

  test('a cookie that is set keeps its attributes, and what is unclear changes nothing', async () => {
    expect(await t.call('storage', { action: 'set', name: 'who', value: 'expired' })).toContain(
      'HttpOnly SameSite=Strict Path=/auth',
    );
    const refusals = [
      [{ action: 'delete', name: 'tour' }, /Say where/],
      [{ action: 'delete', name: 'none' }, /Nothing is stored/],
      [{ action: 'set', name: 'theme', value: 'a; Path=/' }, /cannot be a cookie/],
      [{ action: 'set', name: 'theme', value: '[secret-1]' }, /holds a mask/],
      [{ action: 'clear', name: 'theme' }, /takes no name/],
      [{ name: 'theme', value: 'a' }, /goes with action "set"/],
    ];
    for (const [args, why] of refusals) expect(await t.refused('storage', args)).toMatch(why);
    await t.call('storage', { action: 'delete', name: 'sid' });
    await t.call('storage', { action: 'set', kind: 'session', name: 'note', value: '"\n`' });
    expect((await cookiesOf('shop.localhost')).sort()).toEqual(['theme=dark', 'who=expired']);
    expect(await t.value('[localStorage.tour, sessionStorage.note]')).toEqual(['seen', '"\n`']);
  });

  test('outside an identity clear needs force, then removes everything, and works only on a local address', async () => {
    expect(await t.refused('storage', { action: 'clear' })).toMatch(
      /user's own data.*2 cookies, 3 local items[\s\S]*"drafts"[\s\S]*every port of shop\.localhost[\s\S]*identity.*force: true/,
    );
    expect(await t.refused('storage', { action: 'clear', kind: 'cookie' })).toContain('It would lose 2 cookies.');
    expect(await t.call('storage', { action: 'clear', force: true })).toMatch(
      /2 cookies, 3 local items, 2 session items, 1 database, 1 cache, 1 service worker\ncookies go for every port/,
    );
    await t.call('navigate', { url: t.site.page('', { host: 'shop.localhost' }) });
    expect(await t.call('storage')).toContain('nothing is stored');
    expect(await cookiesOf('other.localhost')).toEqual(['others=1']);
    await t.show('', { host: 'bank.example', headers: { 'set-cookie': 'mine=1' } });
    expect(await t.refused('storage', { action: 'clear', force: true })).toContain('local addresses only');
    expect(await t.call('storage')).toContain('mine=1');
  });

  test("in an identity clear works at once, but not on the user's site in the same tab", async () => {
    const fresh = (host) =>
      t.site.page('<script>localStorage.tour = 1</script>', { host, headers: { 'set-cookie': 'a=1' } });
    await t.call('open_tab', { url: fresh('localhost'), identity: 'newcomer' });
    expect(await t.call('storage', { action: 'clear' })).toMatch(/cleared \S+newcomer\S+: 1 cookie, 1 local item/);
    await t.go(fresh('shop.test'));
    expect(await t.refused('storage', { action: 'clear' })).toContain("user's own data");
    await t.call('close_tab', { tabId: tabIdIn(await t.call('snapshot')) });
  });
});

test('24 identities can be open, even if more are asked for at once, and another when one has closed', async () => {
  await t.user.inWorker(async () => {
    for (const { id } of await chrome.tabs.query({ url: 'http://*.localhost/*' })) await chrome.tabs.remove(id);
  });
  const url = t.site.route('/host', ({ headers }, response) => response.end(headers.host), 'localhost');
  const listed = async () => (await t.call('list_tabs')).match(/(?<= identity )\w+/g)?.sort() ?? [];
  expect(await listed()).toEqual([]);
  const names = Array.from({ length: 25 }, (_, index) => `user${index}`);
  const replies = await Promise.all(
    names.map(async (identity) => ({ identity, ...(await t.raw('open_tab', { url, identity })) })),
  );
  const [opened, refused] = [false, true].map((failed) => replies.filter(({ isError }) => isError === failed));
  expect(refused.map(({ text }) => text)).toEqual(['At most 24 identities can be open. Close the tabs of one first.']);
  const extra = { url, identity: refused[0].identity };
  expect(await t.refused('open_tab', extra)).toContain('At most 24 identities');
  expect(await listed()).toEqual(opened.map(({ identity }) => identity).sort());

  // One that is open takes more tabs, and the browser's rules still hold for it.
  const { identity } = opened.at(-1);
  await t.call('open_tab', { url, identity });
  expect(await t.value(`fetch('${url}').then((response) => response.text())`)).toContain(`${identity}.localhost`);
  await t.call('close_tab', { tabId: tabIdIn(opened[0].text) });
  expect(await t.call('open_tab', extra)).toContain(`identity ${extra.identity}`);
});
