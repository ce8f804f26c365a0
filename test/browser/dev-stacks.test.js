// Each kind of thing that a dev stack does, played by small pages. test/stacks has the real servers.
import { once } from 'node:events';
import { afterAll, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { useBrowser } from '../support/fixture.js';
import { bundle } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
await once(sockets, 'listening');
afterAll(() => sockets.close());
const click = (selector = 'button') => t.call('click', { selector });
/** The worker may hear of a message later than the page does. */
const firstNews = () => until('news', async () => /since your last call.*/s.exec(await t.call('snapshot'))?.[0]);

/** Shows a page with a socket to a dev server. What this gives sends a message, and waits until the page has it. */
async function withDevServer(path, html) {
  const connected = once(sockets, 'connection');
  const script = `var socket = new WebSocket('ws://127.0.0.1:${sockets.address().port}${path}');
    socket.onmessage = ({ data }) => { window.heard?.(JSON.parse(data)); socket.send('heard') }`;
  const loaded = await t.show(`${html}<script>${script}</script>`);
  const [socket] = await connected;
  const tell = (message) => {
    socket.send(JSON.stringify(message));
    return once(socket, 'message');
  };
  return { loaded, socket, tell };
}

test("a dev server's traffic is neither waited for nor listed, and only a real update is told", async () => {
  t.site.route('/__nextjs_original-stack-frames', () => {});
  const { loaded, tell } = await withDevServer(
    '/_next/hmr',
    `<h1>Old</h1><button onclick="socket.send('log'); fetch('/__nextjs_original-stack-frames')">Go</button>
    <script>heard = async ({ type }) => type === 'serverComponentChanges' && (one('h1').textContent = await (await fetch('/text?say=New&ms=300')).text())</script>`,
  );
  expect(loaded).not.toContain('ws:');
  expect(await click()).toMatch(/settled in \d+ ms\nnothing changed on the page$/);
  expect(await t.call('network')).not.toContain('__nextjs');
  expect(await t.call('network', { filter: 'nextjs' })).toContain('__nextjs');
  await tell({ type: 'building' });
  await tell({ type: 'built', hash: '1', errors: [] });
  expect(await t.call('snapshot')).not.toContain('hot update');
  await tell({ type: 'serverComponentChanges' });
  expect(await firstNews()).toMatch(/a hot update came\n[\s\S]*heading "New"/);
  await tell({ type: 'built', hash: '2', errors: [{ message: 'Bad' }] });
  expect(await firstNews()).toContain('the dev server reports a build error');
});

test("a snapshot waits for a build, but not for an app's own socket with similar messages", async () => {
  const html = `<h1>Old</h1><script>heard = ({ type }) => type === 'ok' && (one('h1').textContent = 'New')</script>`;
  const { socket, tell } = await withDevServer('/ws', html);
  await tell({ type: 'errors', data: [] });
  expect(await t.call('snapshot')).not.toContain('build error');
  await tell({ type: 'hot' });
  // The answer to this script follows the message, so that the worker has heard of the build by then.
  const script = `new Promise((done) => { socket.addEventListener('message', () => done(1)); socket.send('ready') })`;
  await Promise.all([t.value(script), once(socket, 'message').then(() => tell({ type: 'invalid' }))]);
  const looking = t.call('snapshot');
  await t.call('list_tabs');
  await tell({ type: 'ok' });
  expect(await looking).toContain('heading "New"');
});

test("a load waits for hydration, and an overlay is read without the dev server's badge", async () => {
  const reply = await t.show(`<p>${'Rendered on the server. '.repeat(10)}</p><script>var __next_f = [];
    setTimeout(() => {
      const holder = Object.assign(document.createElement('script'), { style: 'display: block' });
      holder.appendChild(document.createElement('nextjs-portal')).attachShadow({ mode: 'open' }).innerHTML =
        '<div data-nextjs-toast><button>Dev tools</button></div><div role=dialog>Runtime error</div>';
      document.body.append(holder, document.createElement('next-route-announcer'));
    }, 900)</script>`);
  expect(reply).toMatch(/settled[\s\S]*Runtime error/);
  expect(reply).not.toContain('Dev tools');
});

test("an overlay's stack has no library's frames, and no positions in generated code", async () => {
  const stack = 'Oops\n  at pay (webpack://shop/./src/pay.js?:9:2)\n  at run (/node_modules/a.js:1:1)';
  const reply = await t.show(`<iframe id=webpack-dev-server-client-overlay srcdoc="<pre>${stack}</pre>"></iframe>
    <vite-error-overlay><template shadowrootmode=open><pre>${stack}</pre></template></vite-error-overlay>`);
  expect(reply).toContain('at pay (webpack://shop/./src/pay.js)');
  expect(reply).not.toContain('node_modules');
});

test("a source line is a correct line of the app's own code, or is left out", async () => {
  const source = (padding) => `\n${padding}
    one('#send').onclick = function order() { send('/text?status=500') };
    one('#throw').onclick = function crash() { null.a };`;
  const build = async (padding) => {
    const [map, script] = await bundle(source(padding), { sourcemap: 'linked' });
    t.site.file('/app.js', script);
    t.site.file('/app.js.map', map);
  };
  await build('');
  const library = `function send(url) { const xhr = new XMLHttpRequest(); xhr.open('GET', url); Promise.resolve().then(() => xhr.send()) }`;
  await t.show(`<button id=send>Send</button><button id=throw>Throw</button><button id=eval>Eval</button>
    <script src=${t.site.file('/node_modules/late.js', library)}></script><script src=/app.js></script>
    <script>eval("one('#eval').onclick = () => null.b\\n//# sourceURL=webpack://shop/./src/cart.js?")</script>`);
  // The page goes on running the first build.
  await build('note(1);\nnote(2);\nnote(3);');
  expect(await click('#throw')).toMatch(/\(reading 'a'\) at app\.tsx:6\n/);
  expect(await click('#send')).toMatch(/500 \d+ ms from app\.tsx:5 /);
  expect(await click('#eval')).toMatch(/\(reading 'b'\) at src\/cart\.js\n/);
});

test('GraphQL requests go by operation, and errors under a 200 are failures', async () => {
  t.site.route('/graphql', async (request, response) => {
    const fails = `${await request.toArray()}`.includes('Pay');
    const answer = fails ? { errors: [{ message: 'card declined', path: ['pay'] }] } : { data: {} };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await t.show(`<button>Go</button><script>const ask = (query) => fetch('/graphql', { method: 'POST', body: JSON.stringify({ query }) }).then((r) => r.json());
    one('button').onclick = () => ask('query Cart { id }').then(() => ask('mutation Pay { pay }' + ' '.repeat(20000)))</script>`);
  expect(await click()).toMatch(
    /\/graphql \(query Cart\) 200 \d+ ms\n.*\/graphql \(mutation Pay\) 200 \d+ ms failed with 1 GraphQL error: "card declined" at pay from page-/,
  );
  for (const filter of ['Pay', 'failed', 'declined'])
    expect((await t.call('network', { filter })).match(/\/graphql \(.*?\)/g)).toEqual(['/graphql (mutation Pay)']);
});

test('the audit of layout names what overflows, is cut off or is covered, but not what is designed that way', async () => {
  await t.show(`<style>body { margin: 0 } .box { width: 100px; overflow: hidden; white-space: nowrap }</style>
    <div id=wide style="width: calc(100% + 50px)"><p>Inside it</p></div>
    <div id=bar class=box><button style="margin-left: 60px; width: 70px">Pay</button></div>
    <div style="position: relative"><button>Under</button><div id=lid style="position: absolute; inset: 0; background: red"></div></div>
    <div style="overflow-x: auto"><p style="width: 3000px">Meant: scrolls</p></div>
    <div class=box><div style="transform: translateX(0)"><p style="margin-left: 100px">Meant: next slide</p></div></div>
    <a href=# style="position: absolute; left: -999px">Meant: skip</a>
    <p style="position: absolute; width: 1px; height: 1px; overflow: hidden">Meant: for readers</p>
    <p style="margin-top: 2000px; height: 0">Far down</p><p style="margin-top: -16px">Runs into it</p>`);
  const lines = (await t.call('audit', { kind: 'layout' })).split('\n').slice(2);
  expect(lines.map((line) => line.replace(/e\d+ /g, '').trim())).toEqual([
    'text "Inside it" #wide overflows the viewport by 50 px at the right',
    'button "Pay" is cut off by 30 px at the right, by text "Pay" #bar',
    'button "Under" is 100% covered by text #lid',
    expect.stringMatching(/^text "Far down" is \d+% covered by text "Runs into it"$/),
  ]);
  await t.show('<p>Fits</p>');
  expect(await t.call('audit', { kind: 'layout' })).toContain('nothing overflows');
});
