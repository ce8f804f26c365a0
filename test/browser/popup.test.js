import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { overHttp, refIn, tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { pasted } from '../support/own-browser.js';
import { agree, openPopup } from '../support/popup.ts';
import { scratch, start } from '../support/processes.ts';
import { bundle, react } from '../support/site.ts';
import { EXTENSION } from '../support/user.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
const folder = scratch('webshop');
let [context, popup, agent] = [];

const SOON = { timeout: 15_000 };
/** Loading it again loses all that closing it would, and is far quicker than a new tab. */
async function open() {
  if (popup) return popup.goto(`${EXTENSION}/popup.html`);
  popup = await openPopup(t.user, context);
  await popup.addInitScript(() => Object.assign(window, { close: () => document.body.replaceChildren('closed') }));
  await popup.reload();
}
const press = (name) => popup.getByRole('button', { name }).click();
const badge = (tabId) => t.user.inWorker((id) => chrome.action.getBadgeText({ tabId: id }), tabId);
const pageAt = (url) => until('the page', () => context.pages().findLast((each) => each.url() === url));

async function write(note) {
  if (!(await popup.locator('#note').isVisible())) await popup.getByText('Send to agent').click();
  await popup.getByRole('textbox', { name: 'Note' }).fill(note);
}

/** With the mouse alone, since Playwright would wait for a disabled element to be enabled. */
async function pick(page, element) {
  await press(/^Pick/);
  await popup.getByText('closed', { exact: true }).waitFor();
  const hint = page.getByText('Click the element to send');
  await hint.waitFor();
  const { x, y, width, height } = await element.boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await hint.waitFor({ state: 'detached' });
  await open();
}

/** Gives what the popup then says. */
async function send(recipient, { shares = false } = {}) {
  if (recipient) await popup.getByLabel('Send to').selectOption(recipient);
  await popup.getByRole('button', { name: 'Send', exact: true }).click();
  if (shares) await agree(popup);
  return popup.locator('#sent:not(:empty)').textContent();
}

beforeAll(async () => {
  context = await t.user.playwright();
  agent = await t.browser.agentIn(folder, [], 'Coder');
  await agent.call('list_tabs');
});

test('a tab is shared and taken back, and the popup shows what the agent does there but not what it types', async () => {
  const tabId = await t.user.opens(
    t.site.page(`<input aria-label=Name><button onclick="fetch('/text?ms=1000')">Save</button>`),
  );
  await open();
  await press('Share this tab');
  await agree(popup);
  await popup.getByText('Shared with webshop').waitFor();
  await agent.call('type', { selector: 'input', text: 'very private' });
  const clicking = agent.call('click', { selector: 'button' });
  await popup.locator('#agents li', { hasText: /Coder in webshop\s*clicking Save\s*Tab: Test\s*this tab/ }).waitFor();
  await clicking;
  expect(await badge(tabId)).toBe('AI');
  await popup.getByText('Recent actions').click();
  await popup.getByText('Coder: typing into Name').waitFor();
  expect(await popup.content()).not.toContain('very private');
  const waiting = agent.refused('wait_for', { text: 'never' });
  await popup.locator('#agents').getByText('waiting for the page').waitFor();
  await press('Take it back');
  expect(await waiting).toMatch(/took this tab back/);
  expect(await agent.refused('snapshot', { tabId })).toMatch(/There is no tab/);
  await popup.locator('#agents li', { hasText: /^Coder in webshopidle$/ }).waitFor();
  await expect.poll(() => badge(tabId), SOON).toBe('');
});

test('Pause stops a running call and refuses new ones until Resume, here or in the options', async () => {
  await agent.call('open_tab', { url: t.site.page('') });
  await open();
  const waiting = agent.refused('wait_for', { text: 'never' });
  await popup.locator('#agents').getByText('waiting for the page').waitFor();
  await press('Pause');
  expect(await waiting).toMatch(/user has paused all agents/);
  expect(await t.refused('list_tabs')).toMatch(/paused/);
  await expect.poll(badge).toBe('II');
  await press('Resume');
  await popup.getByRole('button', { name: 'Pause' }).waitFor();
  await agent.call('snapshot');
  await press('Pause');
  await popup.getByRole('button', { name: 'Resume' }).waitFor();
  await popup.goto(`${EXTENSION}/options.html`);
  await press('Resume');
  await popup.getByText('Running at').waitFor();
  await agent.call('list_tabs');
});

test("Cancel on Chrome's debugging bar pauses all agents until Resume", async () => {
  onTestFinished(() => t.user.sets({ paused: false }));
  const tabId = tabIdIn(await agent.call('open_tab', { url: t.site.page('<h1>Still here</h1>') }));
  // A headless browser has no bar, so this does what Chrome does: it detaches, and gives the reason.
  const detach = (reason) =>
    t.user.inWorker(
      (target, why) => chrome.debugger.detach(target).then(() => void chrome.debugger.onDetach.dispatch(target, why)),
      { tabId },
      reason,
    );
  await detach('target_closed');
  expect(await agent.call('snapshot')).toContain('Still here');
  await open();
  const waiting = agent.refused('evaluate', { expression: `await fetch('/hang')` });
  await until('the call to run', () => t.site.hits.includes('127.0.0.1/hang'));
  await detach('canceled_by_user');
  expect(await waiting).toMatch(/user has paused all agents/);
  expect(await t.refused('list_tabs')).toMatch(/user has paused all agents/);
  await expect.poll(badge, SOON).toBe('II');
  await expect.poll(() => t.user.inWorker(() => chrome.storage.local.get('paused')), SOON).toEqual({ paused: true });
  await press('Resume');
  await popup.getByRole('button', { name: 'Pause' }).waitFor();
  expect(await agent.call('snapshot')).toContain('Still here');
});

test("the console panel counts and shows the page's messages as text, and clears them", async () => {
  const tabId = await t.user.opens(
    t.site.page(
      `<script>document.title='<i>Title</i>';console.error('<img src=x>');console.log(1);console.log(2);console.warn('w')</script>`,
    ),
  );
  await expect.poll(() => badge(tabId)).toBe('1');
  await open();
  await popup.getByText('1 error, 1 warning, 2 logs').click();
  await popup.locator('#messages').getByText('<img src=x>').waitFor();
  const levels = await popup.locator('#messages li').evaluateAll((lines) => lines.map((line) => line.className));
  expect(levels).toEqual(['error', 'info', 'info', 'warning']);
  expect(await popup.locator('#title').textContent()).toBe('<i>Title</i>');
  await press('Clear');
  await popup.getByText('0 errors, 0 warnings, 0 logs').waitFor();
});

test('on a site that is not recorded, the console is read when it is opened', async () => {
  await t.user.opens(t.site.page(`<script>console.error('from afar')</script>`, { host: 'news.example' }));
  await open();
  await popup.getByText('Console: open to read it').click();
  await popup.locator('#messages').getByText('from afar').waitFor();
});

test("a workspace's ports are buttons, and Close tabs hands back those of the user", async () => {
  const script = `process.title = 'devserver'; require('http').createServer((_, r) => r.end('served')).listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;
  const server = start(process.execPath, ['-e', script], { cwd: folder, env: { NO_COLOR: '1' } });
  try {
    const [port] = await server.printed(/\d+/);
    await open();
    await press(new RegExp(`:${port} (devserver|node)`));
    const line = await until('the tab', async () =>
      (await agent.call('list_tabs')).split('\n').find((each) => each.includes(`:${port}/`)),
    );
    expect(await agent.call('snapshot', { tabId: tabIdIn(line) })).toContain('served');
    const opened = tabIdIn(await agent.call('open_tab', { url: t.site.page('') }));
    const lent = await t.user.opens(t.site.page(''));
    await open();
    await press('Share this tab');
    await agree(popup);
    await popup.getByText('leaves the 2 tabs that you shared open').waitFor();
    await press('Close tabs of webshop');
    await until('the tabs to close', async () => (await agent.call('list_tabs')).includes('has no tabs'));
    const tabs = await t.user.inWorker(() => chrome.tabs.query({}));
    const groups = [opened, lent, tabIdIn(line)].map((tabId) => tabs.find(({ id }) => id === tabId)?.groupId);
    expect(groups).toEqual([undefined, -1, -1]);
  } finally {
    await server.stop();
  }
});

describe('errors', () => {
  test('are counted alike by badge, popup and report, before and after the debugger has been there', async () => {
    const throwing = [1, 2, 3].map((number) => `<script>throw new Error('fault ${number}')</script>`).join('');
    const away = `<script src="${t.site.at('/nothing.js', 'cdn.example')}"></script>`;
    const tabId = await t.user.opens(
      t.site.page(`${throwing}<img src=/missing.png>${away}<script>fetch('/text?status=500')</script>`),
    );
    await expect.poll(() => badge(tabId), SOON).toBe('6');
    await open();
    await popup.getByText('6 errors').click();
    await expect.poll(() => popup.locator('#messages .error').count(), SOON).toBe(6);
    await write('Look');
    await send('any agent with all tabs');
    const report = await t.call('read_report');
    expect(report.match(/^ {2}(?:error|r\d+) /gm)).toHaveLength(6);
    await open();
    await popup.getByText('6 errors').waitFor();
    expect(await badge(tabId)).toBe('6');
  });

  test.each(['127.0.0.1', 'news.example'])('of a page on %s that was mended are not reported', async (host) => {
    const where = { host, pathname: '/mended' };
    const url = t.site.page(`<script>console.error('old fault');fetch('/text?status=500')</script>`, where);
    const tabId = await t.user.opens(url);
    await open();
    await popup.getByText('Console:').click();
    await popup.getByText('2 errors').waitFor();
    await popup.getByText('2 errors').click();
    t.site.page(`<script>fetch('/text?status=503').then(() => say('loaded'))</script>`, where);
    await (await pageAt(url)).reload();
    await (await pageAt(url)).getByText('loaded').waitFor();
    await open();
    await write('');
    await send('any agent with all tabs');
    const report = await t.call('read_report');
    expect(report).toContain('503');
    expect(report).not.toMatch(/old fault|status=500/);
    await expect.poll(() => badge(tabId), SOON).toBe('1');
  });
});

describe('Send to agent', () => {
  test('gives a workspace the tab and several picked elements, each with its note, ref and source line', async () => {
    const [script] = await bundle(
      react(`
function Checkout() {
  return <button id="pay" onClick={() => note('paid')}><b>Pay</b></button>;
}
const App = () => <><Checkout /><p><button id="ship" disabled style={{ pointerEvents: 'none' }}>Ship</button></p></>`),
      { mode: 'development', sourcemap: 'inline' },
    );
    const frame = t.site.page(`<button onclick="say('fired')">Card</button><input disabled aria-label=Code>`, {
      host: 'pay.test',
    });
    const url = t.site.page(
      `<div id=root></div><iframe src="${frame}"></iframe><script src="${t.site.file('/shop.js', script)}"></script>
      <script>console.error('it broke');fetch('/text?status=500&token=abc123')</script>`,
    );
    await t.user.opens(url);
    const page = await pageAt(url);
    const inner = page.frameLocator('iframe');
    await open();
    await write('Checkout is dead');
    await popup.getByLabel('Send to').selectOption('webshop');
    await popup.getByText('Sending also shares this tab with webshop').waitFor();
    await pick(page, page.getByText('Pay'));
    await popup.getByLabel('About button "Pay"').fill('does nothing');
    await pick(page, page.locator('#ship'));
    await pick(page, inner.getByText('Card'));
    await popup.getByLabel('About button "Card"').fill('wrong colour');
    await pick(page, inner.getByLabel('Code'));
    expect(await page.evaluate('seen')).toEqual([]);
    expect(await inner.getByText('fired').count()).toBe(0);
    expect(await send(undefined, { shares: true })).toMatch(/^Sent to Coder\./);

    const { text, images } = await agent.raw('read_report');
    expect(text).toMatch(/Checkout is dead[\s\S]*error it broke[\s\S]*status=500&token=\[secret-\d+\] 500/);
    expect(text).toMatch(/"Pay"\n {2}their note: "does nothing"\n {2}selector "#pay"[\s\S]*?Checkout.* app\.tsx:3/);
    expect(text).toMatch(/button "Ship".* disabled[\s\S]*"Card"\n.*wrong colour[\s\S]*textbox "Code".* disabled/);
    expect(images[0]).toEqual(fs.readFileSync(/screenshot: (.*)/.exec(text)[1]));
    expect(await pasted(popup)).toMatch(/read_report[\s\S]*Checkout is dead[\s\S]*token=\[secret/);
    expect(await t.call('read_report')).not.toContain('Checkout is dead');
    expect(await agent.call('click', { ref: refIn(text, 'Card') })).toContain('fired');
  });

  test('keeps a draft through a closed popup and a reload, and says which element has gone', async () => {
    const where = { pathname: '/draft' };
    const url = t.site.page('<button id=a>Stays</button><button id=b>Goes</button>', where);
    await t.user.opens(url);
    const page = await pageAt(url);
    await open();
    await write('Half a thought');
    await open();
    expect(await popup.getByRole('textbox', { name: 'Note' }).inputValue()).toBe('Half a thought');
    await pick(page, page.locator('#a'));
    await pick(page, page.locator('#b'));
    t.site.page('<button id=a>Stays</button><button id=b>Another</button>', where);
    await page.reload();
    await send('any agent with all tabs');
    expect(await t.call('read_report')).toMatch(
      /Half a thought[\s\S]*e\d+ button "Stays"[\s\S]*\n {2}button "Goes" \(no ref: it is no longer on the page/,
    );
  });

  test('keeps every unread report, also while its agent waits in the tab, and says when nobody is there', async () => {
    const elsewhere = scratch('blog');
    const writer = await t.browser.agentIn(elsewhere, [], 'Writer');
    await writer.call('open_tab', { url: t.site.page(''), background: false });
    await open();
    writer.raw('wait_for', { text: 'never', timeoutMs: 50_000 }).catch(() => {});
    await popup.locator('#agents').getByText('waiting for the page').waitFor();
    await write('first');
    expect(await send()).toMatch(/^Sent to Writer/);
    await writer.close();
    await popup.getByText('No agent is connected there').waitFor();
    await write('second');
    expect(await send()).toMatch(/^Nobody has it yet.* 2 reports are unread/);
    const next = await t.browser.agentIn(elsewhere);
    const { text, images } = await next.raw('read_report');
    expect(text).toMatch(/report 1 of 2, the newest[\s\S]*second[\s\S]*report 2 of 2[\s\S]*first/);
    expect(images).toHaveLength(2);
    expect(await next.call('read_report')).toMatch(/^No report is new[\s\S]*second/);
    await next.close();
  });

  test('withholds a report, read or not, once its site or that of a frame in it is blocked', async () => {
    onTestFinished(() => t.user.sets({ blockedSites: [] }));
    const account = t.site.page('Balance', { host: 'bank.example' });
    const report = async (url, note) => {
      await t.user.opens(url);
      await open();
      await write(note);
      await send('any agent with all tabs');
    };
    await report(t.site.page(''), 'About the shop');
    await report(t.site.page(`<iframe src="${account}"></iframe>`), 'About the frame');
    await report(account, 'About the bank');
    await t.user.sets({ blockedSites: ['bank.example'] });
    const { text, images } = await t.raw('read_report');
    expect(text).toMatch(/About the shop[\s\S]*2 reports withheld/);
    expect(text).not.toMatch(/bank|About the frame/);
    expect(images).toHaveLength(1);
    await t.user.sets({ blockedSites: [] });
    expect(await t.call('read_report')).toContain('About the bank');
    await t.user.sets({ blockedSites: ['bank.example'] });
    expect(await t.raw('read_report')).toMatchObject({
      isError: true,
      text: expect.stringMatching(/^The user's report shows a site that they have since put out of reach/),
      images: [],
    });
  });
});

test("an agent's row and actions name their tab, and offer none that has closed", async () => {
  const url = t.site.page(`<script>document.title = 'Basket'</script>`);
  const tabId = tabIdIn(await agent.call('open_tab', { url }));
  await open();
  await popup.locator('#agents li', { hasText: /Coder.*Tab: Basket.*Show tab/ }).waitFor();
  await t.user.inWorker((id) => chrome.tabs.remove(id), tabId);
  await popup.locator('#agents li', { hasText: /^Coder in webshopidle$/ }).waitFor();
  await popup.getByText('Recent actions').click();
  await popup.locator('#recent li', { hasText: /Coder: opening.*Tab: Basket/ }).waitFor();
});

test('a tab that is shared with a remote asks for the approval of its site', async () => {
  const credential = path.join(scratch(), 'remote.json');
  await t.browser.cli(['remote', 'add', 'devbox', '--credential', credential]);
  const remote = await overHttp(JSON.parse(fs.readFileSync(credential, 'utf8')));
  await t.user.opens(t.site.page('Our wiki', { host: 'wiki.example' }));
  await open();
  await popup.getByLabel('Workspace to share with').selectOption('devbox (remote)');
  await press('Share this tab');
  await agree(popup);
  await popup.getByText('devbox cannot use this tab until you approve wiki.example').waitFor();
  await press("Approve this tab's site");
  await agree(popup);
  await popup.locator('#approval').waitFor({ state: 'hidden' });
  expect(await remote.call('snapshot')).toContain('Our wiki');
  await remote.close();
  await press('Revoke devbox');
});

test("a tab's identity is shown", async () => {
  await t.call('open_tab', { url: t.site.page(''), identity: 'alice' });
  await open();
  await popup.getByText('Identity alice').waitFor();
});

describe('agents that reach all tabs', () => {
  const [shop, blog] = [scratch('shop'), scratch('blog')];
  const startIn = (cwd) => t.browser.agentIn(cwd, ['--all-tabs'], 'Claude');

  test('get the reports that are meant for them, and hear of each once', async () => {
    const [first, second] = await Promise.all([startIn(shop), startIn(blog)]);
    await t.user.opens(t.site.page(''));
    await open();
    await write('For the shop');
    expect(await send('Claude in shop')).toMatch(/^Sent to Claude\./);
    expect(await second.call('list_tabs')).not.toContain('report');
    expect(await second.call('read_report')).not.toContain('For the shop');
    expect(await first.call('list_tabs')).toContain('the user has sent you 1 report; call read_report');
    expect(await first.call('list_tabs')).not.toContain('report');
    await Promise.all([first.close(), second.close()]);
    const next = await startIn(shop);
    expect(await next.call('read_report')).toContain('For the shop');
    await next.close();
  });

  test("get buttons for their folder's ports, and its pages reload on save, though the server logs there", async () => {
    onTestFinished(() => t.user.sets({ reloadOnSave: false }));
    const script = `let loads = 0; require('http').createServer(({ url }, r) => { if (url === '/') fs.appendFileSync('access.log', ++loads + ' '); r.end('load ' + loads) }).listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;
    const server = start(process.execPath, ['-e', script], { cwd: shop, env: { NO_COLOR: '1' } });
    onTestFinished(() => server.stop());
    const [[port], own] = await Promise.all([server.printed(/\d+/), startIn(shop)]);
    await t.user.sets({ reloadOnSave: true });
    await t.user.opens(t.site.page('', { pathname: '/unrelated' }));
    await open();
    await press(`localhost:${port}`);
    await (await pageAt(`http://localhost:${port}/`)).getByText('load 1').waitFor();
    await until('a reload', async () => {
      fs.writeFileSync(path.join(shop, 'app.js'), '');
      await own.raw('wait_for', { text: 'load 2', timeoutMs: 1000 });
      return fs.readFileSync(path.join(shop, 'access.log'), 'utf8').includes('2');
    });
    expect(t.site.hits.filter((hit) => hit.endsWith('/unrelated'))).toHaveLength(1);
    await own.close();
  });

  test('over HTTP: a folder request shows on the badge and can be declined, and silence is not "connected"', async () => {
    const cursor = await overHttp(t.browser, 'Cursor', () => [{ uri: pathToFileURL(blog).href }]);
    const tabId = await t.user.opens(t.site.page('<input type=file>'));
    expect(await cursor.call('screenshot', { path: 'out.png' })).toContain('not in your project');
    await expect.poll(() => badge(tabId), SOON).toBe('?');
    await open();
    await press(`Decline ${blog}`);
    await expect.poll(() => badge(tabId), SOON).not.toBe('?');
    expect(await cursor.refused('upload_file', { selector: 'input', paths: ['a.txt'] })).toContain('has declined');
    await cursor.close();
    await popup.locator('#agents li', { hasText: /Cursor.*may have quit/ }).waitFor();
    await write('Anyone there?');
    expect(await send('Cursor')).toMatch(/^Kept for Cursor, which may have quit/);
  });
});

test('the keyboard alone picks text, a disabled control and one in a frame, and presses none', async () => {
  const frame = t.site.page('<button>Card</button>', { host: 'pay.test' });
  const url = t.site.page(
    `<h1>Total</h1><button onclick="note('paid')">Pay</button><button disabled>Ship</button><iframe src="${frame}"></iframe>`,
  );
  await t.user.opens(url);
  const page = await pageAt(url);
  const pickWith = async (label, ...keys) => {
    await popup.getByRole('button', { name: /^Pick/ }).press('Enter');
    await page.getByText('Click the element to send').waitFor();
    for (const key of keys) await (typeof key === 'string' ? page.keyboard.press(key) : key());
    await page.getByText('Esc cancels').waitFor({ state: 'detached' });
    await open();
    await popup.getByLabel(`About ${label}`).waitFor();
  };
  const inFrame = () => page.frame({ url: frame }).waitForFunction(() => document.hasFocus());
  await open();
  await write('');
  await pickWith('h1 "Total"', 'ArrowDown', 'Enter');
  await pickWith('button "Ship"', 'Tab', 'Tab', 'Space');
  await pickWith('button "Card"', 'Shift+Tab', 'Enter', inFrame, 'Tab', 'Enter');
  expect(await page.evaluate('seen')).toEqual([]);
});
