import fs from 'node:fs';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { tabIdIn } from '../support/agent.js';
import { useBrowser } from '../support/fixture.js';
import { pasted } from '../support/own-browser.js';
import { openPopup } from '../support/popup.js';
import { scratch, start } from '../support/processes.js';
import { until } from '../support/wait.js';

const t = useBrowser();
const folder = scratch('webshop');
let [context, popup, agent] = [];

const open = async () => {
  popup = await openPopup(t.user, context);
};
const press = (name) => popup.getByRole('button', { name }).click();
const badge = (tabId) => t.user.inWorker((id) => chrome.action.getBadgeText({ tabId: id }), tabId);

beforeAll(async () => {
  context = await t.user.playwright();
  agent = await t.browser.agentIn(folder, [], 'Coder');
  await agent.call('list_tabs');
});
afterEach(() => popup?.close());

test('a tab is shared and taken back, and the popup shows what the agent does there but not what it types', async () => {
  const tabId = await t.user.opens(
    t.site.page(`<input aria-label=Name><button onclick="fetch('/text?ms=1000')">Save</button>`),
  );
  await open();
  await press('Share this tab');
  await popup.getByText('Shared with webshop').waitFor();
  await agent.call('type', { selector: 'input', text: 'very private' });
  const clicking = agent.call('click', { selector: 'button' });
  await popup.locator('#agents li', { hasText: /Coder in webshop\s*clicking Save\s*this tab/ }).waitFor();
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
});

test('Pause stops a running call and refuses new ones until Resume', async () => {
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
});

test("the console panel counts and shows the page's messages as text, and clears them", async () => {
  const tabId = await t.user.opens(
    t.site.page(
      `<script>document.title='<i>Title</i>';console.error('<img src=x>');console.warn('w');console.log(1);console.log(2)</script>`,
    ),
  );
  await expect.poll(() => badge(tabId)).toBe('1');
  await open();
  await popup.getByText('1 error, 1 warning, 2 logs').click();
  await popup.locator('#messages').getByText('<img src=x>').waitFor();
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

test('Send to agent gives one scope a report with a picked element, and copies a prompt', async () => {
  const url = t.site.page(
    `<button id=pay onclick="note('paid')">Pay</button><script>console.error('it broke');fetch('/text?status=500&token=abc123')</script>`,
  );
  await t.user.opens(url);
  await open();
  await popup.getByText('Send to agent').click();
  await popup.getByLabel('Note').fill('This one is dead');
  await press('Pick element');
  const page = await until('the page', () => context.pages().find((each) => each.url() === url));
  await page.getByText('Click the element to send').waitFor();
  await page.click('#pay');
  await open();
  await popup.getByText('Picked: button "Pay"').waitFor();
  await popup.getByLabel('Send to').selectOption('webshop');
  await popup.getByRole('button', { name: 'Send', exact: true }).click();
  await popup.getByText('Sent, and copied').waitFor();
  const { text, images } = await agent.raw('read_report');
  expect(text).toMatch(
    /This one is dead[\s\S]*selector "#pay"[\s\S]*error it broke[\s\S]*status=500&token=\[secret-\d+\] 500/,
  );
  expect(images[0]).toEqual(fs.readFileSync(/screenshot: (.*)/.exec(text)[1]));
  expect(await pasted(popup)).toMatch(/read_report[\s\S]*This one is dead[\s\S]*token=\[secret/);
  expect(await t.call('read_report')).toMatch(/no report/);
  expect(await page.evaluate('seen')).toEqual([]);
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
    await popup.close();
    await open();
    await press('Share this tab');
    await popup.getByText('That hands back 2 tabs of yours').waitFor();
    await press('Close tabs of webshop');
    await until('the tabs to close', async () => (await agent.call('list_tabs')).includes('has no tabs'));
    const tabs = await t.user.inWorker(() => chrome.tabs.query({}));
    const groups = [opened, lent, tabIdIn(line)].map((tabId) => tabs.find(({ id }) => id === tabId)?.groupId);
    expect(groups).toEqual([undefined, -1, -1]);
  } finally {
    await server.stop();
  }
});
