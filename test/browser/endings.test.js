// How an action ends, and what the next reply tells of the time in between.
import { describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { lastWait } from '../support/last-wait.ts';
import { react } from '../support/site.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const ROWS = 'A row of the answer. '.repeat(5);
const button = (handler) => `<button>Go</button><script>one('button').onclick=async()=>{${handler}}</script>`;
const waitedFor = async (reply) => (await lastWait(t.user, tabIdIn(reply))).waitedFor;

/** A tab with an agent of its own, so that tests can run side by side. */
async function open(html) {
  const { call } = await t.browser.agent();
  const url = html.startsWith('http') ? html : t.site.page(html);
  await call('open_tab', { url, background: true });
  return { call, url, click: (more) => call('click', { selector: 'button', ...more }) };
}

/** An address that answers only when the test says so. */
function held(pathname) {
  const asked = new Promise((resolve) => t.site.route(pathname, (_, response) => resolve(response)));
  return { url: t.site.at(pathname), answer: async (status = 200) => (await asked).writeHead(status).end('late') };
}

test('a load does not wait on for a script that its HTML names, which has run', async () => {
  const reply = await t.show(`<p>${ROWS.repeat(3)}</p><script src="${t.site.file('/named.js', 'note(1)')}"></script>`);
  expect(await waitedFor(reply)).not.toContain('new script');
});

describe.concurrent('no action is judged by what came before', () => {
  test('a timer is waited for after it has run to no effect', async () => {
    const { click } = await open(button(`await pause(400);if(seen.push(1)===3)say('Saved')`));
    for (const _ of [1, 2]) expect(await click()).toMatch(/settled in.*\nnothing changed/);
    expect(await click()).toMatch(/settled in[\s\S]*\+ Saved/);
  });

  test("an effect's request is waited for after the agent has fetched the same address", async () => {
    const app = react(`function App() { const [on, set] = React.useState(false), [text, setText] = React.useState('');
      React.useEffect(() => { if (on) fetch('/text?say=Fetched&ms=300').then((r) => r.text()).then(setText) }, [on]);
      return <><button onClick={() => React.startTransition(() => set(true))}>Go</button><p>{text}</p></> }`);
    const { call, click } = await open(await t.site.app(app));
    await call('evaluate', { expression: `Promise.all([1, 2, 3].map(() => fetch('/text?say=Fetched&ms=300')))` });
    expect(await click()).toMatch(/settled in[\s\S]*\+ Fetched/);
  });

  test("a batch's step is not judged by what the one before has shown", async () => {
    const { call } = await open(button(`if(seen.push(1)===1)return say('${ROWS}');await pause(1000);say('Second')`));
    const step = { tool: 'click', args: { selector: 'button' } };
    expect(await call('batch', { steps: [step, step] })).toMatch(/2\. clicked.*settled in[\s\S]*Second/);
  });

  test('a debounce that keeps its timer from the last keys is still named', async () => {
    const { call } = await open(`<input oninput="window.timer??=setTimeout(()=>{},5000)">`);
    const step = { tool: 'type', args: { selector: 'input', text: 'a' } };
    expect(await call('batch', { steps: [step, step] })).toMatch(/2\. typed.*shown in.*\nstill open: a timer of 5000/);
  });
});

describe.concurrent('an action is followed', () => {
  test('to a hash address, back and forward', async () => {
    const { call, url } = await open(
      `<script>onhashchange=async()=>{await pause(150);await fetch('/text?ms=150');say('At '+(location.hash||'home'))}</script>`,
    );
    expect(await call('navigate', { url: `${url}#/a` })).toMatch(/settled in[\s\S]*\+ At #\/a/);
    expect(await call('navigate', { action: 'back' })).toMatch(/settled in[\s\S]*\+ At home/);
    expect(await call('navigate', { action: 'forward' })).toMatch(/settled in[\s\S]*At #\/a/);
  });

  test("until the page's standing loop has drawn it", async () => {
    const { click } = await open(
      `<button onclick="note()">Go</button><script>setInterval(()=>seen.pop()===''&&say('Drawn'),450)</script>`,
    );
    for (const _ of [1, 2]) expect(await click()).toContain('+ Drawn');
  });

  test('past the usual limit while answers keep coming', async () => {
    const { click } = await open(
      button(`for(const end=Date.now()+5500;Date.now()<end;)await fetch('/text?ms=200');say('All parts')`),
    );
    expect(await click()).toMatch(/settled in[\s\S]*All parts/);
  });

  test('into a lazy frame that loads slowly, also by a search for its text', async () => {
    const inner = t.site.page(`<script>fetch('/text?ms=700').then(()=>say('Inside'))</script>`);
    const page = `<div style="height:6000px"></div><iframe loading=lazy src="${inner}?ms=300"></iframe>`;
    const [one, other] = await Promise.all([open(page), open(page)]);
    const [scrolled, sought] = await Promise.all([
      one.call('scroll', { dy: 6000 }),
      other.call('scroll', { untilText: 'Inside' }),
    ]);
    expect(scrolled).toMatch(/settled in[\s\S]*Inside/);
    expect(sought).toMatch(/found:\n.*Inside/);
  });

  test('on a page that has sealed its globals', async () => {
    const names = ['Set', 'Map', 'WeakSet', 'WeakMap', 'WeakRef', 'Proxy', 'Reflect', 'JSON', 'Node', 'Element'];
    const seal = `for(const name of ${JSON.stringify([...names, 'Object', 'Math', 'Number', 'URL'])})define(window,name,{get(){note(name);throw 1}})`;
    const { call, click } = await open(
      `${button(`await pause(150);await fetch('/text');say('Outcome')`)}<script>var define=Object.defineProperty;${seal}</script>`,
    );
    const reply = await click();
    expect(reply).toMatch(/settled in[\s\S]*\+ Outcome/);
    expect(reply).not.toContain('console:');
    expect(await call('snapshot')).not.toContain('error');
    expect(await t.user.evaluate(reply.match(/http\S+/)[0], 'seen.join()')).toBe('');
  });
});

describe.concurrent('once the outcome shows', () => {
  test('nothing is waited for if nothing is open', async () => {
    const { click } = await open(button(`say('Done')`));
    expect((await waitedFor(await click())).filter((reason) => reason !== 'task')).toEqual([]);
  });

  test('a long poll is named, and its failure is in the next reply', async () => {
    const poll = held('/poll');
    const { call, click } = await open(
      button(`await fetch('/text?say=first');say('${ROWS}');await fetch('${poll.url}');say('Lost the server')`),
    );
    expect(await click()).toMatch(/shown in[\s\S]*GET \/poll pending\nstill open: request r\d+\n/);
    await poll.answer(503);
    await until('the page to say so', async () => (await call('network')).includes('503'));
    expect(await call('wait_for')).toMatch(/settled in[\s\S]*\+ Lost the server/);
  });

  test('a clock beside it is no sign that more is coming', async () => {
    const { click } = await open(
      button(`await fetch('/text');say('${ROWS}');setInterval(()=>say('Tick'),850);await fetch('/hang')`),
    );
    const { ending, log } = await lastWait(t.user, tabIdIn(await click()));
    const { now, progressAt } = log.at(-1).facts;
    expect(ending).toBe('shown');
    // The wait has outlasted the last progress by more than a turn of the clock.
    expect(now - progressAt).toBeGreaterThanOrEqual(1600);
  });

  test('what comes later is among the changes of the next action', async () => {
    const poll = held('/later');
    const { click, url } = await open(
      button(`if(seen.push(1)>1)return;await fetch('/text');say('${ROWS}');await fetch('${poll.url}');say('Later')`),
    );
    await click();
    await poll.answer();
    await until('the late change', () => t.user.evaluate(url, `document.body.innerText.includes('Later')`));
    expect(await click()).toMatch(/since your last call:\n {2}the page has changed\n[\s\S]*\+ Later/);
  });

  test('wait_for tells how a request ended, and repeats no other request or error', async () => {
    const slow = held('/slow');
    const { call, click } = await open(
      button(
        `await fetch('/text?status=500');console.error('Early');say('${ROWS}');await fetch('${slow.url}');say('Last')`,
      ),
    );
    expect(await click()).toMatch(/status=500[\s\S]*Early/);
    const [reply] = await Promise.all([call('wait_for'), slow.answer()]);
    expect(reply).toContain('+ Last');
    expect(reply).not.toMatch(/status=500|Early/);
  });

  test("a frame's mute socket is no reason to wait on, if the outcome is in the page around it", async () => {
    const mute = `socket=new WebSocket('ws://'+location.host)`;
    const frame = t.site.page(`${button(`socket.send(1);parent.say('Logged')`)}<script>${mute}</script>`);
    const { click } = await open(`<iframe src="${frame}"></iframe>`);
    expect(await click()).toMatch(/shown in.*\nstill open: a socket\n[\s\S]*\+ Logged/);
  });
});

describe.concurrent('requests', () => {
  test('between calls, writes and failures are told once, and other reads not at all', async () => {
    const { call, url } = await open('<p>Tasks</p>');
    const send = (address, method) => `await (await fetch('/text?${address}',{method:'${method}'})).text()`;
    const all = [send('task=4', 'DELETE'), send('quiet', 'GET'), send('status=404', 'GET'), send('status=404', 'GET')];
    await t.user.evaluate(url, `(async()=>{${all.join(';')}})()`);
    expect(await call('snapshot')).toMatch(
      /since your last call:\n {2}r\d+ DELETE \/text\?task=4 200 .*\n {2}r\d+ GET \/text\?status=404 404 .*\n {2}… 1 other request/,
    );
    expect(await call('snapshot')).not.toContain('since your last call');
  });

  test('show "nothing" lists only writes and failures', async () => {
    const { click } = await open(
      button(`await fetch('/text?read');await fetch('/text?write',{method:'PUT'});await fetch('/text?status=500')`),
    );
    const reply = await click({ show: 'nothing' });
    expect(reply.match(/r\d+ \w+ \S+/g).map((line) => line.split('?')[1])).toEqual(['write', 'status=500']);
    expect(reply).not.toContain('other request');
  });

  test('a query is shown decoded, apart from what would change its meaning or break its line', async () => {
    const query = `?f=${encodeURIComponent('{"q":"Zoë"}')}&x=${encodeURIComponent('a&b c\n\u202e')}&bad=%E0`;
    const { click } = await open(button(`history.pushState(0,'','${query}');await fetch('/text${query}')`));
    const shown = '?f={"q":"Zoë"}&x=a%26b%20c%0A%E2%80%AE&bad=%E0';
    expect((await click()).split('\n').filter((line) => line.includes(shown))).toHaveLength(2);
  });
});

test("on a page that the user opened, Tabwire's own scripts are not taken for its hidden timers", async () => {
  const tabId = await t.user.opens(t.site.page(`<input>${button(`console.log('Hi');say('Done')`)}`));
  const { call } = await t.browser.agent();
  await call('snapshot', { tabId });
  expect(await waitedFor(await call('click', { selector: 'button' }))).not.toContain('unseen timer');
  expect(await waitedFor(await call('type', { selector: 'input', text: 'ab' }))).not.toContain('unseen timer');
});

describe('alone in the browser, an action is followed', () => {
  test('to the end of a smooth scroll', async () => {
    await t.show(
      '<style>html{scroll-behavior:smooth}</style><a href=#end>Down</a><p id=end style="margin-top:5000px">End',
    );
    expect(await t.call('click', { selector: 'a' })).toMatch(/scrolled (\d+) of \1 px/);
  });

  // The dialog stops all tabs that share its process.
  test('past a dialog, with the request that it sent before', async () => {
    const { call, click } = await open(
      button(`fetch('/text?ms=1500').then(()=>say('Stored'));say('Asked');alert('Hi')`),
    );
    await click();
    expect(await call('handle_dialog', { accept: true })).toMatch(/settled in[\s\S]*Stored/);
  });

  test("after its reply, but not into what the user's click begins", async () => {
    const url = t.site.page(button(`say('Saved');setTimeout(()=>{},seen.push(1)>1?4900:2000)`));
    await t.go(url);
    expect(await t.call('click', { selector: 'button' })).toContain('shown in');
    await t.call('snapshot');
    await t.user.clicks(url, 'button');
    const { log } = await lastWait(t.user, tabIdIn(await t.call('wait_for')));
    expect(log.flatMap(({ facts }) => facts.work.map(({ ms }) => ms))).not.toContain(4900);
  });
});
