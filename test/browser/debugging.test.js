import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/shop/server.ts';
import { refIn, tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { bundle, freePort } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();

async function clickGo(handler, { before = '', ...options } = {}) {
  await t.call('open_tab', {
    url: t.site.page(
      `${before}<button>Go</button><script>one('button').onclick=async()=>{${handler}}</script>`,
      options,
    ),
  });
  return t.call('click', { selector: 'button' });
}
const detailsOf = (reply, path) => t.call('network', { id: new RegExp(`(r\\d+) \\w+ \\S*${path}`).exec(reply)[1] });

describe("one action's reply explains each fault of the shop", () => {
  let shop;
  beforeAll(async () => {
    shop = await startShop(0);
  });
  afterAll(() => shop.close());

  test.each([
    [
      'the double redirect',
      'click',
      'Checkout',
      {},
      /GET \/checkout 301 .* -> \/checkout\/\n.*GET \/checkout\/ 302 .* -> \/pay\n.*GET \/pay 200/,
    ],
    [
      'the 500',
      'click',
      'Apply',
      {},
      /POST \/api\/coupon 500 \d+ ms from src\/api\.ts:7 \{"error":"table \\"coupons\\" does not exist"\}/,
    ],
    ['the exception', 'click', 'Add Gift card', {}, /error Uncaught TypeError: .*'cents'\) at src\/cart\.ts:7/],
    [
      "the cookie's path",
      'click',
      'Sign in',
      {},
      /GET \/api\/orders 401 .*\n +held back cookie "session": its Path="\/auth" does not cover this URL/,
    ],
    ['the race', 'type', 'Search', { text: 'tent' }, /\?q=t 200 \d+ ms \(out of order: finished after r\d+\)/],
  ])('%s', async (_, tool, name, args, explanation) => {
    expect(await t.call(tool, { ref: refIn(await t.go(shop.url), name), ...args })).toMatch(explanation);
  });
});

describe('console', () => {
  test('applies format specifiers, opens nested objects and follows causes', async () => {
    const reply = await clickGo(`console.log('%s has %d%c!', 'Ann', 3.7, 'color:red', new Map([['a', [1]]]));
      console.warn({ a: { b: { c: 'deep' } }, get d() { note('ran') } }); console.error(new Error('outer', { cause: new TypeError('inner') })); Promise.reject({ code: 7 })`);
    expect(reply).toMatch(
      /warning \{a: \{b: \{c: "deep"\}\}, d: \(getter\)\}[\s\S]*error Error: outer at .*\n +caused by TypeError: inner[\s\S]*Uncaught \(in promise\) \{code: 7\}/,
    );
    expect(await t.call('console_logs')).toContain('info Ann has 3! Map [["a", [1]]]');
    expect(await t.seen()).toEqual([]);
  });

  test('folds repeats, marks navigations, filters, limits and clears', async () => {
    await clickGo(
      `for (let i = 0; i < 3; i++) console.log('again'); console.debug('detail'); console.error('bad'); location = '${t.site.page('<script>console.log("next")</script>')}'`,
    );
    expect(await t.call('console_logs')).toMatch(
      /info again .*\(3 times\)\n.*debug detail.*\n.*error bad.*\n {2}-- loaded .*\n.*info next/,
    );
    expect(await t.call('console_logs', { level: 'warning' })).not.toContain('again');
    expect(await t.call('console_logs', { filter: 'nothing' })).toMatch(
      /none of the 4 console messages passes the filter/,
    );
    expect(await t.call('console_logs', { limit: 1, clear: true })).toMatch(/3 earlier messages not shown/);
    expect(await t.call('console_logs')).toMatch(/since they were cleared/);
  });

  test('hears frames, workers and the browser', async () => {
    const before = `<iframe src="${t.site.page('<script>onmessage=()=>console.error("framed")</script>', { host: 'localhost' })}"></iframe>`;
    const reply = await clickGo(
      `frames[0].postMessage(1,'*'); new Worker('${t.site.file('/bad-worker.js', 'onmessage=()=>{console.error("working");postMessage(1)}')}').postMessage(1);
      new Image().src='/text'; document.cookie='loose=1; SameSite=None'; await fetch('${t.site.at('/text', 'localhost')}').catch(()=>{})`,
      { before, headers: { 'content-security-policy': 'img-src data:' } },
    );
    for (const part of [
      /framed .*\(in frame localhost/,
      /working .*\(in worker\)/,
      /Content Security Policy/,
      /Access-Control-Allow-Origin/,
    ])
      expect(reply).toMatch(part);
    // Chrome reports what scripts do with cookies in its own time.
    await expect.poll(() => t.call('console_logs')).toMatch(/rejected cookie "loose": SameSite=None needs Secure/);
  });

  test('mentions an error that came between calls, once', async () => {
    const url = t.site.page('');
    await t.go(url);
    await t.user.evaluate(url, 'console.error("meanwhile")');
    expect(await t.call('snapshot')).toMatch(/since your last call:\n {2}error meanwhile/);
    expect(await t.call('snapshot')).not.toContain('meanwhile');
  });
});

describe('source maps', () => {
  const SOURCE = `import { of } from 'rxjs';\nfunction explode() {\n  console.error(new Error('boom'));\n}\none('button').onclick = () => of(1).subscribe(() => explode());`;
  const link = (script, url) => `${script.replace(/\/\/# sourceMappingURL.*/, '')}\n//# sourceMappingURL=${url}`;
  const KINDS = {
    linked: (map, script) => link(script, t.site.file('/a.map', map)),
    inline: (map, script) => link(script, `data:application/json;base64,${Buffer.from(map).toString('base64')}`),
    index: (map, script) =>
      link(
        `\n${script}`,
        t.site.file(
          '/b.map',
          JSON.stringify({ version: 3, sections: [{ offset: { line: 1, column: 0 }, map: JSON.parse(map) }] }),
        ),
      ),
  };
  async function explode(write) {
    const [map, script] = await bundle(SOURCE, { minify: true, sourcemap: true });
    await t.call('open_tab', {
      url: t.site.page(`<button>Go</button><script src="${t.site.file('/mapped.js', write(map, script))}"></script>`),
    });
    return t.call('click', { selector: 'button' });
  }

  test.each(Object.keys(KINDS))('a %s map leads to the source line, with libraries folded', async (kind) => {
    expect(await explode(KINDS[kind])).toContain('Error: boom at app.tsx:3');
    expect(await t.call('console_logs')).toMatch(/app\.tsx:5\)?\n +… \d+ in libraries/);
    expect(await t.call('network')).not.toContain('.map');
  });

  test.each([
    ['broken', () => t.site.file('/c.map', '{"version":3,')],
    ['missing', () => '/none.map'],
    ['not readable by the page', (map) => t.site.file('/d.map', map, {}, 'localhost')],
  ])('a map that is %s costs only the mapping', async (_, urlOf) => {
    expect(await explode((map, script) => link(script, urlOf(map)))).toMatch(/Error: boom at mapped\.js:\d+:\d+/);
    expect(await t.call('console_logs')).not.toContain('.map');
  });

  test('a map that was read is neither used nor fetched again once its site is blocked', async () => {
    onTestFinished(() => t.user.sets({ blockedSites: [] }));
    const shared = (map) => t.site.file('/e.map', map, { 'access-control-allow-origin': '*' }, 'maps.localhost');
    expect(await explode((map, script) => link(script, shared(map)))).toMatch(/Error: boom at \S*app\.tsx:3/);
    await t.user.sets({ blockedSites: ['maps.localhost'] });
    t.site.hits.length = 0;
    const logs = await t.call('console_logs');
    expect(logs).toMatch(/Error: boom[\s\S]*mapped\.js:\d+:\d+/);
    expect(logs).not.toContain('app.tsx');
    expect(t.site.hits).not.toContain('maps.localhost/e.map');
    await t.user.sets({ blockedSites: [] });
    expect(await t.call('console_logs')).toContain('app.tsx:3');
  });

  test("a map inside a script is not used once the script's site is blocked", async () => {
    onTestFinished(() => t.user.sets({ blockedSites: [] }));
    const [map, script] = await bundle(SOURCE, { minify: true, sourcemap: true });
    const src = t.site.file('/inline.js', KINDS.inline(map, script), {}, 'maps.localhost');
    await t.call('open_tab', { url: t.site.page(`<button>Go</button><script src="${src}"></script>`) });
    expect(await t.call('click', { selector: 'button' })).toContain('app.tsx:3');
    await t.user.sets({ blockedSites: ['maps.localhost'] });
    const logs = await t.call('console_logs');
    expect(logs).toContain('Error: boom');
    expect(logs).not.toContain('app.tsx');
  });
});

describe('network', () => {
  test('gives reasons for failures, and headers and bodies on request', async () => {
    const png = t.site.file('/dot.png', Buffer.alloc(30));
    const reply =
      await clickGo(`await fetch('http://127.0.0.1:${await freePort()}/down').catch(()=>{}); await (await fetch('${png}')).arrayBuffer();
      await (await fetch('/text?say=${'y'.repeat(10)}',{method:'PUT',body:'x'.repeat(20000),headers:{'x-trace':'7'}})).text()`);
    expect(reply).toMatch(/\/down failed: net::ERR_CONNECTION_REFUSED/);
    expect(await detailsOf(reply, '/dot.png')).toContain('(binary: 30 bytes of image/png)');
    expect(await detailsOf(reply, '/text')).toMatch(
      /sent from:\n.*page-\d+:\d+[\s\S]*x-trace: 7[\s\S]*x… \(14000 more characters[\s\S]*response body:\n {2}y{10}/,
    );
    expect(await t.refused('network', { id: 'r999999' })).toMatch(/no request r999999/);
  });

  test('names the header that keeps a page out of a frame', async () => {
    const src = t.site.page('', { host: 'localhost', headers: { 'x-frame-options': 'deny' } });
    expect(await clickGo(`one('iframe').src='${src}'`, { before: '<iframe></iframe>' })).toContain(
      'may not be framed (x-frame-options)',
    );
  });

  test('shows the body of a failure that the page never read', async () => {
    expect(await clickGo(`await fetch('/text?status=503&say=overloaded')`)).toMatch(/503 .* overloaded/);
    const late = t.site.route('/late-body', (_, response) => {
      response.writeHead(503, { 'content-type': 'application/json' }).flushHeaders();
      setTimeout(() => response.end('"overloaded"'), 60);
    });
    expect(await clickGo(`await fetch('${late}');say('Failed')`)).toMatch(/503 .*overloaded/);
  });

  test('keeps WebSocket frames and server-sent events', async () => {
    t.site.route('/feed', (_, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: price\ndata: 12\n\n'),
    );
    const reply = await clickGo(
      `new EventSource('/feed'); const socket=new WebSocket('ws://'+location.host+'/live'); socket.onopen=()=>socket.send('hi')`,
    );
    expect(await detailsOf(reply, '/live')).toMatch(/frames:\n {2}sent hi\n {2}received echo hi/);
    expect(await detailsOf(reply, '/feed')).toMatch(/events:\n {2}received price: 12/);
  });

  test('says why it is empty, and records a reload', async () => {
    const tabId = await t.user.opens(
      t.site.page(`<script>fetch('/text?say=early')</script>`, { host: 'shop.example' }),
    );
    expect(await t.call('network', { tabId })).toMatch(/recording since .*\nno requests since then.*reload: true/);
    expect(await t.call('network', { reload: true, seconds: 0.1, filter: 'early' })).toMatch(
      /requests:\n {2}r\d+ GET \/text\?say=early fetch 200/,
    );
  });
});

test('secrets are masked in every tool, with equal values alike, until the user switches that off', async () => {
  t.site.file('/login', '{"access_token":"TOKEN-1","expires":60}', {
    'set-cookie': 'sid=COOKIE-1; Path=/; HttpOnly',
    'content-type': 'application/json',
  });
  const reply =
    await clickGo(`const { access_token } = await (await fetch('/login?code=x8Fq2LmT0aZr5VbN-CODE-1', { method: 'POST', body: new URLSearchParams({ user: 'ann', password: 'PASS-1' }) })).json();
    console.error({ access_token }); history.pushState(0, '', '?api_key=KEY-1'); await fetch('/text?status=401', { headers: { authorization: 'Bearer ' + access_token, 'x-api-key': 'KEY-1' } })`);
  const [login, denied] = [await detailsOf(reply, '/login'), await detailsOf(reply, '/text')];
  const others = await Promise.all(['console_logs', 'network', 'list_tabs', 'snapshot'].map((tool) => t.call(tool)));
  expect([reply, login, denied, ...others].join()).not.toMatch(/[A-Z]+-1\b/);
  expect(login).toMatch(
    /user=ann&password=\[secret-\d+\][\s\S]*set-cookie: sid=\[secret-\d+\]; Path=\/; HttpOnly[\s\S]*"expires":60/,
  );
  expect(denied).toContain(`authorization: Bearer ${/"access_token":"(.*?)"/.exec(login)[1]}`);
  expect(await t.call('network', { filter: 'CODE-' })).toContain('none of the');
  await t.user.sets({ maskSecrets: false });
  expect(await detailsOf(reply, '/text')).toContain('Bearer TOKEN-1');
  await t.user.sets({ maskSecrets: true });
});

describe('before any agent came', () => {
  const breaking = (host) => {
    const end = t.site.page('<script>console.warn({ late: { n: 1 } }); throw new Error("second")</script>', { host });
    const start = t.site.page(
      `<input value=typed><button>Pay</button><img src=/gone.png><script src=/gone.js></script><script>one('button').onclick=async()=>{console.error('first');await fetch('/text?status=502');console.log('leaving');location='/redirect?to=${end}'}</script>`,
      { host },
    );
    return { start, end };
  };
  async function userBreaks({ start, end }) {
    const tabId = await t.user.opens(start);
    await t.user.within(start, async (send) => {
      for (const x of [30, 200])
        for (const type of ['mousePressed', 'mouseReleased'])
          await send('Input.dispatchMouseEvent', { type, x, y: 18, button: 'left', clickCount: 1 });
    });
    await until('the next page', () => t.user.evaluate(end, 'document.readyState === "complete"').catch(() => false));
    return tabId;
  }

  test('a dev host was recorded across pages, each thing once, and never what was typed', async () => {
    const tabId = await userBreaks(breaking('app.test'));
    const logs = await t.call('console_logs', { tabId });
    expect(logs).toMatch(
      /the user clicked button "Pay"\n {2}error first at page-\d+:\d+\n {2}\w+ leaving .*\n {2}-- loaded .*\n {2}warning \{late: \{n: 1\}\}.*\n {2}error Uncaught Error: second/,
    );
    expect([logs.split('second').length, logs.split('late').length, logs.includes('typed')]).toEqual([2, 2, false]);
    const requests = await t.call('network', { tabId });
    expect(requests).toContain('/text?status=502 fetch 502');
    expect(requests).toMatch(/\/redirect\S* document 302/);
    expect(requests.match(/gone\.\w+ \w+ \w+/g).sort()).toEqual(['gone.js script 404', 'gone.png image 404']);
  });

  test('another site had nothing injected, and its current page is replayed', async () => {
    const pages = breaking('shop.example');
    const tabId = await userBreaks(pages);
    expect(await t.user.evaluate(pages.end, 'console.log.toString()')).toContain('function log()');
    const logs = await t.call('console_logs', { tabId });
    expect([logs.includes('{late: {n: 1}}'), logs.includes('second'), logs.includes('first')]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test('the recorder can be switched off, and takes more hosts', async () => {
    const recorded = async (host) => {
      const tabId = await userBreaks(breaking(host));
      return (await t.call('console_logs', { tabId })).includes('first');
    };
    const registered = () =>
      t.user.inWorker(async () => JSON.stringify(await chrome.scripting.getRegisteredContentScripts()));
    await t.user.sets({ recorderHosts: ['staging.example'] });
    await until('the new host', async () => (await registered()).includes('staging'));
    expect(await recorded('staging.example')).toBe(true);
    await t.user.sets({ recorder: false });
    await until('the recorder to go', async () => (await registered()) === '[]');
    expect(await recorded('app.test')).toBe(false);
    await t.user.sets({ recorder: true });
  });
});

test('inspect names the rules that win and lose, and the listeners', async () => {
  const css = t.site.file(
    '/site.css',
    'button { color: red !important; margin: 4px }\n#buy { color: green;\n  margin-top: 9px }\nbody { cursor: help }',
  );
  await t.show(
    `<link rel=stylesheet href="${css}"><button id=buy>Buy</button><script src="${t.site.file('/wire.js', '\none("#buy").addEventListener("click", () => {})')}"></script>`,
  );
  expect(await t.call('inspect', { selector: '#buy' })).toMatch(
    /box: [\d.]+x[\d.]+ at [\s\S]*margin-top: 9px from #buy at site\.css:3[\s\S]*listeners:\n {2}click at wire\.js:2/,
  );
  expect(await t.call('inspect', { selector: '#buy', styles: ['color'] })).toMatch(
    /color is rgb\(255, 0, 0\)\n +color: red !important from button at site\.css:1\n +overruled: color: green from #buy at site\.css:2/,
  );
});

describe('mocks and emulation', () => {
  const ask = (url, init) =>
    `fetch('${url}', ${JSON.stringify(init)}).then(async (r) => r.status + ' ' + (await r.text()), () => 'failed')`;

  test('hold for one tab, are named in every reply, and end when the agent leaves', async () => {
    const agent = await t.browser.agent();
    const url = t.site.page('<meta name=viewport content="width=device-width">');
    await t.go(url);
    const tabId = tabIdIn(await agent.call('open_tab', { url }));
    await agent.call('mock_requests', { url: '*/text?say=a', status: 418, body: 'tea' });
    await agent.call('mock_requests', { url: '*/api', method: 'put', body: '{}' });
    await agent.call('mock_requests', { url: '*/text?say=b', fail: true });
    await agent.call('emulate', {
      width: 400,
      height: 700,
      mobile: true,
      colorScheme: 'dark',
      locale: 'de-DE',
      timezone: 'Asia/Tokyo',
    });
    const facts = `[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches, (1.5).toLocaleString(), new Date(0).getHours()]`;
    expect(await agent.value(facts)).toEqual([400, true, '1,5', 9]);
    const answers = [
      ask('/text?say=a'),
      ask('/text?say=b'),
      ask('/text?say=c'),
      ask(t.site.at('/api', 'api.example'), { method: 'PUT' }),
    ];
    expect(await agent.value(`Promise.all([${answers}])`)).toEqual(['418 tea', 'failed', '200 c', '200 {}']);
    expect(await agent.call('network')).toMatch(
      /active: emulating 400x700, mobile, dark.*; 3 mocks[\s\S]*418 \d+ ms \(mocked\)/,
    );
    expect(await t.value(ask('/text?say=a'))).toBe('200 a');
    await agent.transport.terminateSession();
    await until('the mocks to end', async () => (await t.value(ask('/text?say=a'), { tabId })) === '200 a');
    expect(await t.call('evaluate', { expression: facts })).not.toMatch(/active:|400,/);
  });

  test('are cleared by url and method, and the others stay', async () => {
    await t.show('');
    for (const method of ['GET', 'PUT']) await t.call('mock_requests', { url: '*/api', method, status: 418 });
    const left = await t.call('mock_requests', { url: '*/api', method: 'put', clear: true });
    expect(left.match(/\w+ "\S+" answers.*/g)).toEqual([expect.stringMatching(/^GET .*418/)]);
    await t.call('mock_requests', { clear: true });
  });

  test('a tab takes 50 mocks, and keeps them all when it refuses the next', async () => {
    await t.call('open_tab', { url: t.site.page('') });
    const numbers = Array.from({ length: 50 }, (_, index) => index + 1);
    const mock = (number, body = `mock ${number}`) => ({ url: `*/item/${number}`, body });
    await t.call('batch', { steps: numbers.map((number) => ({ tool: 'mock_requests', args: mock(number) })) });
    expect(await t.refused('mock_requests', mock(51))).toContain('at most 50 mocks. Remove some with clear');
    expect(await t.value(`Promise.all([${[...numbers, 51].map((number) => ask(`/item/${number}`))}])`)).toEqual([
      ...numbers.map((number) => `200 mock ${number}`),
      '404 no such page',
    ]);
    await t.call('mock_requests', mock(50, 'replaced'));
    await t.call('mock_requests', { url: '*/item/1', clear: true });
    await t.call('mock_requests', mock(51));
    expect(await t.value(`Promise.all([${ask('/item/50')}, ${ask('/item/51')}])`)).toEqual([
      '200 replaced',
      '200 mock 51',
    ]);
    await t.call('mock_requests', { clear: true });
  });

  // Side by side, so that their waits overlap.
  test.concurrent.for([
    ['slow-3g', 2000, 400],
    ['fast-3g', 560, 1440],
    ['slow-4g', 560, 1440],
    ['fast-4g', 165, 8100],
  ])('%s adds %i ms and carries %i kbit/s, until it ends', async ([network, latency, kilobits], { expect }) => {
    const transferMs = 400;
    const url = t.site.file(`/${network}.bin`, Buffer.alloc((kilobits * transferMs) / 8));
    const agent = await t.browser.agent();
    await agent.call('open_tab', { url: t.site.page('') });
    expect(await agent.call('emulate', { network })).toContain(`emulating ${network}`);
    const [headMs, wholeMs] = await agent.value(`
      const start = performance.now(), response = await fetch('${url}'), head = performance.now() - start;
      await response.arrayBuffer();
      return [head, performance.now() - start]`);
    expect(headMs).toBeGreaterThan(0.9 * latency);
    expect(wholeMs).toBeGreaterThan(0.9 * (latency + transferMs));
    const connection = () => agent.value('[navigator.connection.rtt, navigator.connection.downlink]');
    const slowed = await connection();
    expect(await agent.call('emulate', { network: 'online' })).toContain('nothing is emulated');
    await expect.poll(connection, { timeout: 15_000 }).not.toEqual(slowed);
  });

  test('cpuSlowdown slows the page until it is reset', async () => {
    await t.call('open_tab', { url: t.site.page('') });
    const pace = () =>
      t.value(
        'let turns = 0; for (const end = performance.now() + 50; performance.now() < end; ) turns++; return turns',
      );
    expect(await t.call('emulate', { cpuSlowdown: 20 })).toContain('CPU 20x slower');
    // A busy machine only lowers the pace, so the best turns are compared.
    const slowed = Math.max(await pace(), await pace(), await pace());
    expect(await t.call('emulate', { reset: true })).toContain('nothing is emulated');
    await expect.poll(pace, { timeout: 15_000 }).toBeGreaterThan(4 * slowed);
  });

  test('refuse what would not work, and change nothing then', async () => {
    await t.show('');
    expect(await t.refused('mock_requests', { url: '/api', body: '' })).toContain('"*/api"');
    expect(await t.refused('emulate', { timezone: 'Mars/Base', width: 300 })).toMatch(/like Europe\/Berlin/);
    expect(await t.value('innerWidth')).toBeGreaterThan(300);
    await t.call('emulate', { network: 'offline' });
    expect(await t.value(ask('/text'))).toBe('failed');
    await t.call('emulate', { reset: true });
    expect(await t.value(ask('/text'))).toBe('200 ok');
  });
});

test('audit finds a layout shift with its element, and inaccessible elements with refs', async () => {
  await t.call('open_tab', {
    url: t.site.page(
      `<main><div id=ad></div><p id=story style="height:400px">Story</p><button id=mute></button></main><script>setTimeout(()=>one('#ad').style.height='300px',900)</script>`,
    ),
  });
  await t.call('wait_for', { selector: '#ad[style]' });
  await t.value('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
  expect(await t.call('audit', { kind: 'performance' })).toMatch(/LCP \d+ ms[\s\S]*CLS 0\.\d+, .*\S+ moved most/);
  expect(await t.call('audit', { kind: 'accessibility' })).toMatch(/critical button-name: .*\n +e\d+ button #mute/);
});
