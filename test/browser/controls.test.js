// The popup and the options page change while the user works in them. No press may land on what they did not mean.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { overHttp } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { createForward } from '../support/forwards.ts';
import { agree, openPopup } from '../support/popup.ts';
import { scratch } from '../support/processes.ts';
import { EXTENSION } from '../support/user.ts';

const t = useBrowser();
let [page, remote] = [];

const named = (name) => page.getByRole('button', { name });
const stored = async (key) => (await t.user.sets({}))[key];
const open = (name) => page.goto(`${EXTENSION}/${name}.html`);
async function agentIn(name) {
  const agent = await t.browser.agentIn(scratch(name), [], name);
  await agent.call('list_tabs');
  await page.locator('#agents').getByText(`in ${name}`).waitFor();
  return agent;
}

beforeAll(async () => {
  const credential = path.join(scratch(), 'remote.json');
  await t.browser.cli(['remote', 'add', 'devbox', '--credential', credential]);
  remote = await overHttp(JSON.parse(fs.readFileSync(credential, 'utf8')));
  await t.user.opens(t.site.page('Mine'));
  page = await openPopup(t.user, await t.user.playwright());
  await page.setViewportSize({ width: 390, height: 600 });
});

test.each(['popup', 'options'])('in the %s, a row that goes hands neither pointer nor focus on', async (name) => {
  await open(name);
  const stops = [];
  for (const port of [1, 2, 3])
    stops.push(named(`Stop forward on port ${(await createForward(remote, 8000 + port)).browserPort}`));
  await stops[2].scrollIntoViewIfNeeded();
  await stops[0].hover();
  const places = () => Promise.all([named('Approve all sites'), stops[1], stops[2]].map((each) => each.boundingBox()));
  const before = await places();
  await stops[0].click();
  await stops[0].waitFor({ state: 'detached' });
  expect(await places()).toEqual(before);

  await stops[1].press('Enter');
  await stops[1].waitFor({ state: 'detached' });
  expect(await page.evaluate(() => document.activeElement.localName)).toBe('body');
  await stops[2].press('Enter');
  await stops[2].waitFor({ state: 'detached' });
});

test('a double click or a held Enter gets no further than the question, and presses Pause once', async () => {
  await open('popup');
  const [all, dialog] = [named('Approve all sites'), page.getByRole('dialog')];
  await all.dblclick();
  await dialog.getByText('Let devbox use every site?').waitFor();
  // Wherever the button that agrees appears, the second click of a pair is not for it.
  const yes = dialog.getByRole('button', { name: 'Allow' });
  await yes.click({ trial: true });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe('Cancel');
  await named('Cancel').click();

  await all.focus();
  await page.keyboard.down('Enter');
  await yes.click({ trial: true });
  for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  await page.keyboard.press('Enter');
  await dialog.waitFor({ state: 'detached' });
  expect(await stored('remoteSites')).toBeUndefined();

  await page.keyboard.press('Enter');
  await yes.click({ trial: true });
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await named('Withdraw every site').click();

  await named('Pause').evaluate((pause) => {
    self.presses = 0;
    pause.addEventListener('click', () => self.presses++);
  });
  await named('Pause').dblclick();
  expect(await page.evaluate('presses')).toBe(1);
  await named('Resume').click();
  await named('Pause').waitFor();
});

test('while agents come and go, a control keeps its place and a choice stays made', async () => {
  await open('popup');
  const [alpha, beta] = [await agentIn('alpha'), await agentIn('beta')];
  const [list, share] = [page.getByLabel('Workspace to share with'), named('Share this tab')];
  const shown = () => list.evaluate((select) => select.selectedOptions[0].text);
  await list.selectOption('beta');
  await share.hover();
  const place = await share.boundingBox();
  const gamma = await agentIn('gamma');
  expect([await shown(), await share.boundingBox()]).toEqual(['beta', expect.objectContaining({ x: place.x })]);
  expect((await share.boundingBox()).y).toBeCloseTo(place.y, -0.3);
  await alpha.close();
  await page.locator('#agents').getByText('in alpha').waitFor({ state: 'detached' });
  expect((await share.boundingBox()).y).toBeCloseTo(place.y, -0.3);

  await share.click();
  await page.getByText('Share this tab with beta?').waitFor();
  await agree(page);
  await page.getByText('Shared with beta').waitFor();
  expect(await beta.call('snapshot')).toContain('Mine');
  await named('Take it back').click();
  await list.selectOption('gamma');
  await gamma.close();
  await expect.poll(shown, { timeout: 15_000 }).toBe('a workspace that has gone');
  await share.click();
  await page.getByText('That workspace has gone').waitFor();
});

test('a redraw in the moment of a scroll does not undo that', async () => {
  await open('options');
  await page.locator('#links').hover();
  const top = await page.evaluate(async () => {
    scrollTo(0, 0);
    document.body.append(document.createComment('redrawn'));
    await new Promise(requestAnimationFrame);
    return document.querySelector('main').getBoundingClientRect().top;
  });
  expect(top).toBeGreaterThanOrEqual(0);
});

test('an option that was not confirmed goes back, and what was typed stays', async () => {
  await open('options');
  await page.getByLabel('Mask secrets').click();
  await page.keyboard.press('Escape');
  await expect.poll(() => page.getByLabel('Mask secrets').isChecked(), { timeout: 15_000 }).toBe(true);
  const folder = page.getByLabel('Upload folders');
  const samples = scratch('samples');
  await folder.fill(`${samples}-mistyped`);
  await folder.press('Enter');
  await page.getByText('There is no folder').waitFor();
  await folder.fill(samples);
  await folder.press('Enter');
  await named('Cancel').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect([await folder.inputValue(), await stored('uploadFolders')]).toEqual([samples, undefined]);
  await folder.press('Enter');
  await agree(page);
  await named(`Remove ${samples}`).waitFor();
});

test('what Copy says, and Pause with its shortcut, are in sight however far the page is scrolled', async () => {
  const isInSight = (text) =>
    page.getByText(text).evaluate((shown) => {
      const { top, bottom } = shown.getBoundingClientRect();
      return top >= 0 && bottom > top && bottom <= innerHeight;
    });
  await t.user.send('Browser.grantPermissions', { permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
  await open('options');
  await named('Copy for Claude Code').click();
  expect(await isInSight('Copied the entry')).toBe(true);
  await page.setViewportSize({ width: 390, height: 200 });
  onTestFinished(() => page.setViewportSize({ width: 390, height: 600 }));
  await open('popup');
  await named('Approve all sites').scrollIntoViewIfNeeded();
  expect([await isInSight(/^Pause$/), await isInSight('Alt+Shift+S pauses all agents')]).toEqual([true, true]);
});

test("a report's draft outlasts the worker", async () => {
  onTestFinished(() => remote.close());
  await open('popup');
  await page.getByText('Send to agent').click();
  const note = page.getByRole('textbox', { name: 'Note' });
  await note.fill('Half a thought');
  await expect
    .poll(() => page.evaluate(async () => JSON.stringify(await chrome.storage.session.get())), { timeout: 15_000 })
    .toContain('Half a thought');
  await t.user.send('Target.closeTarget', { targetId: (await t.user.target(`${EXTENSION}/background.js`)).targetId });
  await open('popup');
  await note.waitFor();
  expect(await note.inputValue()).toBe('Half a thought');
});
