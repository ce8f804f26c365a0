// `script`: its timing, its reply, what it can do beside the page, and bad input.
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { scratch } from '../support/processes.ts';

const t = useBrowser();
const run = (code, args) => t.call('script', { code, ...args });
const fails = (code, args) => t.refused('script', { code, ...args });
const valueIn = (reply) => JSON.parse(reply.split('\n').find((line) => /^(?:[[{"\d]|true|false)/.test(line)));
const value = async (code) => valueIn(await run(code));

/** A button that loads, and shows that it does. */
const LOADER = (url, init = '{}') =>
  `<button onclick="out.textContent='Loading';fetch('${url}',${init}).then((r)=>r.text(),()=>'Failed').then((text)=>out.textContent=text)">Load</button><output id=out></output>`;

beforeAll(() => {
  t.site.route('/echo', async (request, response) => {
    const { method, headers } = request;
    response.end(
      JSON.stringify({ method, role: headers['x-role'], cookie: headers.cookie, body: await text(request) }),
    );
  });
});

describe('timing', () => {
  test('an action resolves once its outcome shows, and the reply is only the value', async () => {
    await t.show(LOADER('/text?say=Done&ms=200'));
    const reply = await run(`async (page) => { await page.click('button'); return page.innerText('output') }`);
    expect(reply.split('\n').slice(1)).toEqual(['"Done"']);
  });

  test('a gesture of the bare mouse waits once, at its end, for all that it caused', async () => {
    await t.show(`<body style="height:300px" onpointermove="tip??=setTimeout(()=>note('tooltip'),4500)" onpointerup="clearTimeout(tip)"
      onpointerdown="fetch('/text?say=Picked&ms=300').then((r)=>r.text()).then(note)"><script>let tip</script>`);
    const code = `await page.mouse.move(20, 20); await page.mouse.down();
      for (const x of [40, 60]) await page.mouse.move(x, 20);
      await page.mouse.up();
      return page.evaluate(() => seen)`;
    expect(await value(code)).toEqual(['Picked']);
  });

  test.each([
    ['a sleep', 'await page.waitForTimeout(1)'],
    ['a sleep of its own making', 'await nap(1)'],
    ['an expect', "await expect(page.locator('output')).not.toBeEmpty()"],
  ])('it does not wait where %s follows', async (_, wait) => {
    await t.show(LOADER('/hang'));
    const code = `const nap = (ms) => new Promise((done) => setTimeout(done, ms));
      await page.click('button');\n${wait};\nconst seen = await page.innerText('output'); await page.reload(); return seen`;
    const reply = await run(code);
    expect(valueIn(reply)).toBe('Loading');
    expect(reply).not.toMatch(/unfinished/);
  });

  test('a wait that follows an action gets what the action caused, and one before it does not get earlier ones', async () => {
    let count = 0;
    await t.show(LOADER(t.site.route('/count', (_, response) => response.end(`${++count}`))));
    const code = `await page.click('button');
      const first = await page.waitForResponse('**/count');
      const coming = page.waitForResponse((response) => response.ok());
      await page.click('button');
      return [await first.text(), await (await coming).json()]`;
    expect(await value(code)).toEqual(['1', 2]);
  });

  test('a navigation and options that come late are waited for', async () => {
    const next = t.site.page(
      "<select></select><script>setTimeout(()=>one('select').add(new Option('Oslo','no')),1200)</script><h1>Towns</h1>",
    );
    await t.show(`<a href="${next}">Next</a>`);
    const code = `await Promise.all([page.waitForNavigation(), page.click('a')]); return page.selectOption('select', 'Oslo')`;
    expect(await value(code)).toEqual(['no']);
  });

  test('styles are read once their transitions have ended', async () => {
    await t.show('<style>p{transition:color .3s}p:hover{color:red}</style><p>Sale');
    expect(await value(`await page.hover('p'); return page.$eval('p', (p) => getComputedStyle(p).color)`)).toBe(
      'rgb(255, 0, 0)',
    );
  });

  test('a read that an earlier step left unanswered is named as still open', async () => {
    await t.show(`<button onclick="fetch('/hang')">Load</button><input>`);
    const reply = await run(`await page.click('button', { noWaitAfter: true }); await page.fill('input', 'Tea')`);
    expect(reply).toMatch(/(r\d+) GET \/hang pending\nstill open: request \1$/);
  });

  test('an action goes on while a route holds its request for the script', async () => {
    await t.show(LOADER('/text?say=Done', "{method:'POST'}"));
    const reply = await run(`let release; const gate = new Promise((done) => { release = done });
      await page.route('**/text*', async (route) => { await gate; await route.continue() });
      await page.click('button');
      const during = await page.innerText('output');
      release();
      await expect(page.locator('output')).toHaveText('Done');
      return during`);
    expect(valueIn(reply)).toBe('Loading');
    expect(reply).not.toMatch(/unfinished/);
  });
});

describe('beside the page', () => {
  test('routes answer, change and fetch requests, and end with the script', async () => {
    await t.show(LOADER('/echo', "{method:'PUT',body:'tea'}"));
    const reply = await run(`const shown = [];
      for (const handler of [
        (route) => route.fulfill({ json: route.request().postData() }),
        (route) => route.abort(),
        (route, request) => route.continue({ headers: { ...request.headers(), 'X-Role': 'admin' }, postData: 'milk' }),
        async (route) => route.fulfill({ body: (await (await route.fetch()).json()).method }),
      ]) {
        await page.route('**/echo', handler);
        await page.click('button');
        shown.push(await page.innerText('output'));
      }
      return shown`);
    expect(valueIn(reply)).toEqual(['"tea"', 'Failed', '{"method":"PUT","role":"admin","body":"milk"}', 'PUT']);
    expect(reply).toMatch(/routes have ended/);
    expect(await t.call('click', { selector: 'button' })).toMatch(/tea/);
  });

  test('a write that a route still holds at the end never reaches the server', async () => {
    await t.show(LOADER('/held', "{method:'DELETE'}"));
    expect(await run(`await page.route('**/held', () => {}); await page.click('button')`)).toMatch(
      /1 write .* did not go/,
    );
    await t.call('wait_for', { text: 'Failed' });
    expect(t.site.hits).not.toContain('127.0.0.1/held');
  });

  test('a second user has cookies of their own, which page.request sends', async () => {
    const url = t.site.page('<script>say(window.early)</script>', { host: 'localhost' });
    const first = tabIdIn(await t.go(url));
    const reply = await run(`const other = await page.context().newPage({ identity: 'guest' });
      await other.addInitScript((word) => { window.early = word }, 'Before');
      await other.context().addCookies([{ name: 'theme', value: 'dark', url: '${url}' }, { name: 'sid', value: 'k3Jq81mZpw7Lx02v', url: '${url}', httpOnly: true }]);
      await other.goto('${url}');
      const sent = await (await other.request.post('/echo', { form: { a: 'b c' } })).json();
      const cookies = (await other.context().cookies()).map(({ value }) => [...value].join(' '));
      const all = [await other.innerText('p'), sent.body, /theme=dark/.test(sent.cookie), cookies, await page.context().cookies()];
      await other.close();
      return [...all, page.context().pages().length]`);
    expect(valueIn(reply)).toEqual([
      'Before',
      'a=b+c',
      true,
      [expect.stringMatching(/^\[ s e c r e t/), 'd a r k'],
      [],
      1,
    ]);
    expect(tabIdIn(reply)).toBe(first);
  });

  test('dialogs go to their handler, and one with none is dismissed and named', async () => {
    await t.show(`<button onclick="say(prompt('Name?') + confirm('Sure?'))">Ask</button>`);
    const reply = await run(
      `page.once('dialog', (dialog) => dialog.accept(dialog.message()));\nawait page.click('button');\npage.innerText('p')`,
    );
    expect(valueIn(reply)).toBe('Name?false');
    expect(reply).toMatch(/line 2: with no handler, dismissed .*"Sure\?"/);
  });

  test('a dialog that opens while an action waits for its element is answered, and the action is sent once', async () => {
    await t.show(`<button hidden onclick="note('click')">Go</button>`);
    await run(`await page.evaluate(() => { setTimeout(() => { alert('Ready'); one('button').hidden = false }, 50) });
      await page.waitForTimeout(1); await page.click('button')`);
    expect(await t.seen()).toEqual(['click']);
  });

  test('typing follows a focus that the page passes on', async () => {
    await t.show('<input oninput="nextSibling.focus()"><input oninput="nextSibling.focus()"><input>');
    const code = `await page.locator('input').first().pressSequentially('471'); return page.$$eval('input', (all) => all.map(({ value }) => value))`;
    expect(await value(code)).toEqual(['4', '7', '1']);
  });

  test('handles, sockets, earlier messages and what the page has copied', async () => {
    await t.show(`<button ondrop="note(event.dataTransfer.getData('text'))" onclick="navigator.clipboard.writeText('Copied');
      const socket=new WebSocket('ws://'+location.host);socket.onopen=()=>socket.send('hi');socket.onmessage=(e)=>say(e.data)">Go</button>
      <script>console.warn('early');missing()</script>`);
    const code = `const heard = [];
      page.on('websocket', (socket) => socket.on('framereceived', ({ payload }) => heard.push(payload)));
      await page.context().grantPermissions(['clipboard-read']);
      const button = await page.evaluateHandle(() => document.querySelector('button'));
      await button.click();
      const dataTransfer = await page.evaluateHandle(() => new DataTransfer());
      await dataTransfer.evaluate((data, text) => data.setData('text', text), 'card');
      await button.dispatchEvent('drop', { dataTransfer });
      return [heard, await page.evaluate(async () => [...seen, await navigator.clipboard.readText()]),
        (await page.consoleMessages()).map((message) => message.text()), (await page.pageErrors()).map(({ name }) => name)]`;
    const reply = await run(code);
    expect(valueIn(reply)).toEqual([['echo hi'], ['card', 'Copied'], ['early'], ['ReferenceError']]);
    expect(reply).not.toContain('permission');
  });

  test('the bare mouse drags in HTML, with keys held, and both are let go at the end', async () => {
    await t.show(`<p draggable=true>Card</p><h2 ondragover="event.preventDefault()" ondrop="note('drop')">Done</h2>
      <h3 onclick="note(event.shiftKey)">Row</h3><script>onkeyup=(e)=>note('up',e.key)</script>`);
    await run(`await page.hover('p'); await page.mouse.down(); await page.hover('h2'); await page.hover('h2'); await page.mouse.up();
      await page.keyboard.down('Shift'); await page.click('h3')`);
    await expect.poll(t.seen).toEqual(['drop', 'true', 'up Shift']);
  });

  test('media and offline stay, as emulate has them', async () => {
    await t.show(LOADER('/text'));
    const code = `await page.emulateMedia({ media: 'print', reducedMotion: 'reduce' }); await page.context().setOffline(true);
      await page.click('button');
      return [await page.evaluate(() => matchMedia('print and (prefers-reduced-motion)').matches), await page.innerText('output')]`;
    const reply = await run(code);
    expect(valueIn(reply)).toEqual([true, 'Failed']);
    expect(reply).toMatch(/active: emulating .*print.*offline/);
    await t.call('emulate', { reset: true });
  });

  test('expect has the usual matchers', async () => {
    await t.show(
      '<ul><li class="a b">Tea<li>Milk</ul><input value=x><script>setTimeout(()=>window.late=3,200)</script>',
    );
    const reply = await fails(`const items = page.locator('li');
      await expect(items).toHaveText(['Tea', /^M/]); await expect(items.first()).toContainClass('b');
      await expect(page.locator('aside')).not.toBeVisible(); await expect(page).toHaveURL(/page-/);
      await expect(page.locator('input')).toHaveJSProperty('value', 'x');
      await expect.poll(() => page.evaluate('window.late')).toBeGreaterThan(2);
      expect({ a: [1, { b: 2 }], c: 'tea' }).toMatchObject({ a: expect.arrayContaining([{ b: expect.any(Number) }]) });
      await expect(items.click({ timeout: 1 })).rejects.toThrow(/strict mode/);
      expect.soft([1, 2]).not.toEqual([1, 2]);
      console.log('went on')`);
    expect(reply).toMatch(/line 8:\s+expect\(…\)\.not\.toEqual\(\[1,2\]\) failed\. It got \[1,2\]\nlogs:\n {2}went on/);
  });
});

describe('files', () => {
  let folder;
  let agent;
  const read = (name) => fs.readFileSync(path.join(folder, name), 'utf8');

  beforeAll(async () => {
    folder = fs.realpathSync(scratch());
    fs.writeFileSync(path.join(folder, 'a.txt'), 'from disk');
    agent = await t.browser.agentIn(folder);
  });

  test('a script opens its own tab, uploads, downloads and saves its value', async () => {
    const csv = t.site.file('/list.csv', 'id\n7', { 'content-disposition': 'attachment' });
    const url =
      t.site.page(`<input type=file hidden><button onclick="one('input').click()">Pick</button><a href="${csv}">Get</a>
      <script>onchange=async(e)=>note(await e.target.files[0].text())</script>`);
    const code = `await page.goto('${url}');
      await page.setInputFiles('input', 'a.txt');
      const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.click('button')]);
      await chooser.setFiles({ name: 'b.txt', mimeType: 'text/plain', buffer: Buffer.from('from memory') });
      await page.click('a');
      const download = await page.waitForEvent('download');
      await download.saveAs('out/list.csv');
      await page.locator('a').screenshot();
      return [await page.evaluate('seen'), await download.text()]`;
    const { text: reply, images } = await agent.raw('script', { code, path: 'value.json' });
    expect(reply).not.toMatch(/asked for a file/);
    expect([JSON.parse(read('value.json')), read('out/list.csv'), images.length]).toEqual([
      [['from disk', 'from memory'], 'id\n7'],
      'id\n7',
      1,
    ]);
  });

  test('tabwire call takes the code from a file or from standard input', async () => {
    fs.writeFileSync(path.join(folder, 'check.js'), "return await page.title() + '!'");
    expect((await t.browser.cli(['call', 'script', 'code=@check.js'], { cwd: folder })).stdout).toMatch(/^"Test!"$/m);
    expect((await t.browser.cli(['call', 'script', 'code=-'], { cwd: folder, input: '6 * 7' })).stdout).toMatch(
      /^42$/m,
    );
    expect((await t.browser.cli(['call', 'script', 'code=@none.js'], { cwd: folder })).stderr).toMatch(/none\.js/);
  });

  test('network saves a body, or a masked archive', async () => {
    const url = t.site.file('/me.json', '{"name":"Ann","access_token":"q8Zr41LmXv02TkPw93Hd"}');
    await agent.call('navigate', { url: t.site.page(LOADER(url)) });
    const [id] = /\br\d+/.exec(await agent.call('click', { selector: 'button' }));
    await agent.call('network', { id, path: 'me.json' });
    await agent.call('network', { filter: 'me.json', path: 'calls.har' });
    expect(read('me.json')).toMatch(/^{"name":"Ann","access_token":"\[secret-\d+\]"}$/);
    const [entry, other] = JSON.parse(read('calls.har')).log.entries;
    expect([entry.request.url, entry.response.content.text, other]).toEqual([url, read('me.json'), undefined]);
  });

  test('network saves an empty body, but no empty file for a text that the page read as a blob', async () => {
    await agent.call('navigate', { url: t.site.page('') });
    const idOf = async (name, body) => {
      await agent.call('evaluate', { expression: `fetch('${t.site.file(name, body)}').then((got) => got.blob())` });
      return /\br\d+/.exec(await agent.call('network', { filter: name }))[0];
    };
    await agent.call('network', { id: await idOf('/none.csv', ''), path: 'none.csv' });
    expect(read('none.csv')).toBe('');
    const id = await idOf('/rows.csv', 'id\n7');
    expect(await agent.refused('network', { id, path: 'rows.csv' })).toMatch(/no response body/);
  });

  test('profile and record take code', async () => {
    await agent.call('navigate', {
      url: t.site.page(
        '<button onclick="grind()">Go</button><script>function grind(){for(const end=Date.now()+150;Date.now()<end;);}</script>',
      ),
    });
    const code = "await page.click('button'); return 5";
    expect(await agent.call('profile', { code })).toMatch(/^5$[\s\S]*grind/m);
    expect(await agent.call('record', { code, path: 'go.mp4' })).toMatch(/saved .*go\.mp4/);
    expect(await agent.refused('profile', {})).toMatch(/either steps or code/);
  });
});

describe('bad input', () => {
  beforeAll(() => t.show('<button id=save-draft onclick="note(1)">Save draft</button><button disabled>Send</button>'));

  test.each([
    ['const a = 1;\nconst b: number = 2', /line 2:\s+it is not valid JavaScript, so nothing was run/],
    ['\npage.coverage.start()', /line 2:\s+page\.coverage is not available/],
    ["const fs = require('fs')", /line 1:\s+ReferenceError: require is not defined\n.*no modules/],
    ['return document.title', /document is not defined\n.*inside page\.evaluate/],
    ["await page.click('button', { speed: 2 }).catch(() => {})", /line 1:\s+locator\.click has no option "speed"/],
    ["try { page.getByRole('button', { nam: 'x' }) } catch {}", /no option "nam"/],
    ["page.on('worker', () => {})", /"worker" is not available/],
    ["await page.goto('/hang', { timeout: 200 })", /Timeout 200ms exceeded: the server has not answered/],
    ["await page.fill('button', 5)", /locator\.fill was called wrongly/],
    ["await page.click('button', { timeout: '5s' })", /line 1:\s+locator\.click: timeout must be a number/],
    ['await tabwire.batch({})', /"batch" is not a tool that a script can call/],
    ['const kept = [];\nfor (;;) kept.push(new Array(1e6).fill(1))', /line 2:\s+it needed more than/],
    ['const down = () => down() + 1;\ndown()', /line 1:\s+RangeError/],
    ['const loop = {}; loop.loop = loop; return loop', /its value is no JSON/],
    ['return { title: page.title() }', /an await is missing/],
    ['for (;;) page.title()', /too many steps/],
    ["expect(page.locator('aside')).toBeVisible({ timeout: 1 }); return 1", /line 1:\s+.*toBeVisible.* failed/s],
    ["await page.evaluate(() => { throw new Error('Oops') })", /threw in the page: Error: Oops\n(?! +at)/],
    ["await page.click('text=Send', { timeout: 1 })", /Timeout 1ms exceeded: e\d+ button "Send" is disabled/],
    ["await page.click('#save-drafts', { timeout: 1 })", /spelt alike: #save-draft/],
    [
      "await page.getByRole('button').click()",
      /resolved to 2 elements:\n.*aka getByRole\('button', { name: 'Save draft' }\)/,
    ],
  ])('%s', async (code, why) => {
    expect(await fails(code)).toMatch(why);
  });

  test('a failure has its line, what comes closest, the logs and what had been sent', async () => {
    const reply = await fails(
      `console.log('got', { a: 1 });\nawait page.click('#save-draft');\nawait page.getByRole('button', { name: 'Save now' }).click({ timeout: 1 })`,
    );
    expect(reply).toMatch(
      /line 3:\s+.*closest:\n +e\d+ button "Save draft".*logs:\n {2}got {"a":1}\nsent before that:\n {2}line 2: clicked/s,
    );
  });

  test('a role that is hidden is named with what hides it, and a timeoutMs over the limit is accepted', async () => {
    const hide = `await page.evaluate(() => document.body.setAttribute('aria-hidden', 'true'));`;
    const reply = await fails(`${hide} await page.getByRole('button').first().click({ timeout: 1 })`, {
      timeoutMs: 90_000,
    });
    await t.call('evaluate', { expression: `document.body.removeAttribute('aria-hidden')` });
    expect(reply).toContain('hidden from getByRole by aria-hidden="true" on body');
  });

  test('time runs out at the line where the script stands, and others are served meanwhile', async () => {
    const other = await t.browser.agent();
    const looping = fails('await 1;\n\nfor (;;);', { timeoutMs: 700 });
    await other.call('list_tabs');
    expect(await looping).toMatch(/line 3:\s+it was still computing/);
    expect(await fails('\nwhile (true) Math.random()', { timeoutMs: 1500 })).toMatch(
      /line 2:\s+it was still computing/,
    );
    expect(await fails('\nawait page.waitForTimeout(1e6)', { timeoutMs: 300 })).toMatch(
      /line 2:\s+it was still waiting/,
    );
  });

  test('a huge value is cut', async () => {
    expect(await run("'x '.repeat(5e6)")).toMatch(/… \(99\d+ more characters; return less, or give path\)$/);
  });

  test('Pause ends it, and leaves no route behind', async () => {
    const paused = new Promise((resolve) => t.site.route('/pause', (_, response) => resolve(response.end())));
    const running = fails(
      `await page.route('**/text', (route) => route.abort());\nawait page.click('#save-draft');\npage.request.get('/pause'); await page.waitForTimeout(1e6)`,
    );
    await paused;
    await t.user.sets({ paused: true });
    expect(await running).toMatch(/line 3:\s+The user has paused.*line 2: clicked/s);
    await t.user.sets({ paused: false });
    expect(await t.value("fetch('/text').then((answer) => answer.text())")).toBe('ok');
  });

  test('a blocked site stays out of reach of requests, cookies, routes and init scripts', async () => {
    const loaded = new Promise((resolve) =>
      t.site.route('/ran', (request, response) => resolve(response.end() && request.url)),
    );
    const blocked = t.site.page('<script>fetch("/ran?" + !!window.planted)</script>', { host: 'bank.test' });
    await t.user.sets({ blockedSites: ['bank.test'] });
    const code = `const seen = []; page.on('request', (request) => seen.push(request.url()));
      await page.addInitScript('window.planted = 1');
      await page.route(/bank/, (route) => route.fulfill({ body: 'mine' }));
      await page.goto('${t.site.page(`<iframe src="${blocked}"></iframe>`)}');
      const tries = [page.request.get('${blocked}'), page.context().cookies('${blocked}'), page.frameLocator('iframe').locator('body').count()];
      return [(await Promise.allSettled(tries)).map(({ status }) => status), seen.filter((url) => /bank/.test(url)), page.frames().length]`;
    expect(await value(code)).toEqual([['rejected', 'rejected', 'rejected'], [], 1]);
    expect(await loaded).toBe('/ran?false');
    await t.user.sets({ blockedSites: [] });
  });

  test("a secret that a script has fetched from another site is not restored in the page's", async () => {
    const url = t.site.file('/key.json', '{"access_token":"Zp41xK9wLq73MvB20cRt"}', {}, 'localhost');
    await t.show('<input>');
    const [mask] = /\[secret-\d+\]/.exec(await run(`(await page.request.get('${url}')).json()`));
    expect(await fails(`await page.fill('input', '${mask}')`)).toMatch(/Leave the mask out/);
  });

  test('a tab that closes fails the next step', async () => {
    await t.call('open_tab', { url: t.site.page('<h1>Last</h1>') });
    expect(await fails('await page.close();\nawait page.title()')).toMatch(/line 2:\s+page\.title: .*closed/);
  });
});
