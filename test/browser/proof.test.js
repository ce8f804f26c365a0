// export_test and record. Playwright itself runs such specs in exported-specs.test.js.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { flowsOn, PASSWORD } from '../support/flows.js';
import { scratch } from '../support/processes.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
let folder;
let agent;

beforeAll(async () => {
  folder = fs.realpathSync(scratch());
  agent = await t.browser.agentIn(folder);
});

/** Without what depends on the machine: ports, the window's size and time limits. */
function specAt(name) {
  return fs
    .readFileSync(path.join(folder, name), 'utf8')
    .replaceAll(`:${t.site.port}`, ':PORT')
    .replace(/^ +(?:viewport|locale|test\.setTimeout).*\n|(?:, )?\{ timeout: \d+_000 \}/gm, '');
}

test('a flow becomes a spec that asserts its outcomes, and no clock, id or secret', async () => {
  const { orders } = flowsOn(t.site);
  // The spec must name the app as it is without the identity.
  await agent.call('open_tab', { url: orders.url, identity: 'ada' });
  await orders.drive(agent);
  const reply = await agent.call('export_test', { path: 'e2e/orders.spec.ts' });
  expect(reply).toMatch(/saved .*orders\.spec\.ts .*: 9 steps and \d+ assertions/);
  expect(reply).toContain('it reads PASSWORD from the environment\nnot exported:\n  step 8, evaluate:');
  expect(specAt('e2e/orders.spec.ts')).not.toContain(PASSWORD);
  await expect(specAt('e2e/orders.spec.ts')).toMatchFileSnapshot('replies/orders-spec.txt');

  expect(await agent.call('export_test', { path: 'last.spec.js', last: 1 })).toMatch(/1 step and.*in a new profile/s);
  expect(specAt('last.spec.js')).toMatch(/goto\('\/orders'\);\n.*pressSequentially\(process\.env\.PASSWORD\);/);
  expect(await agent.refused('export_test', { path: 'index.js' })).toMatch(/wrong ending.*\.spec\.ts/);
});

test("a spec has only the agent's own steps, and names one that Playwright cannot take", async () => {
  const closed = `<div></div><script>one('div').attachShadow({ mode: 'closed' }).innerHTML = '<button>Inside</button>'</script>`;
  const tabId = Number(/\d+/.exec(await agent.call('open_tab', { url: t.site.page(closed) })));
  await agent.call('click', { selector: 'button' });
  expect(await t.refused('export_test', { path: 'none.spec.ts', tabId })).toMatch(/You have done nothing in this tab/);
  expect(await agent.call('export_test', { path: 'closed.spec.ts' })).toMatch(
    /step 2, clicked .*"Inside": .*closed shadow root/,
  );
  expect(specAt('closed.spec.ts')).toContain('// TODO: a step (click) is missing');
});

test("a spec keeps the agent's locators, and names the routes and handles of a script", async () => {
  const twins = `<p hidden>Close</p><p onclick="this.remove()">Close</p><h1>Notes</h1>`;
  await agent.call('open_tab', { url: t.site.page(twins) });
  await agent.call('click', { selector: 'text=Close' });
  await agent.call('wait_for', { selector: "page.getByText('Close')", gone: true });
  const code = `await page.route('**/api', (route) => route.abort()); await (await page.$('h1')).click()`;
  await agent.call('script', { code });
  expect(await agent.call('export_test', { path: 'given.spec.ts' })).toMatch(
    /not exported:\n.*route: code is left out/,
  );
  const spec = specAt('given.spec.ts');
  expect(spec).toContain(`page.locator('text=Close').filter({ visible: true }).click()`);
  expect(spec).toContain(`expect(page.getByText('Close').filter({ visible: true })).toHaveCount(0)`);
  expect(spec).toContain(`page.getByRole('heading', { name: 'Notes' }).click()`);
});

test('a video of a background tab plays and shows the outcome, and the page is left as it was', async () => {
  const paint = `<button onclick="document.body.style.background = 'rgb(0, 0, 255)'; say('Painted')">Paint</button>`;
  const opening = { tool: 'open_tab', args: { url: t.site.page(paint), identity: 'bo' } };
  const reply = await agent.call('record', {
    path: 'demo.mp4',
    steps: [opening, { tool: 'click', args: { selector: 'button' } }],
  });
  expect(reply).toMatch(/bo\.localhost.*2\. clicked .*\n {2}Painted\nsaved .*demo\.mp4 .* s of video$/s);
  t.site.file('/demo.mp4', fs.readFileSync(path.join(folder, 'demo.mp4')));
  const [first, last, pointers] = await agent.value(`
    const src = URL.createObjectURL(await (await fetch('/demo.mp4')).blob());
    const video = document.createElement('video');
    // Events such as seeked can come while the video still shows the frame before.
    const isBlueWith = async (change) => {
      await new Promise((shown, onerror) => Object.assign(video, change, { onerror }).requestVideoFrameCallback(shown));
      const context = new OffscreenCanvas(9, 9).getContext('2d');
      context.drawImage(video, 0, 0, 9, 9);
      const [red, , blue] = context.getImageData(4, 4, 1, 1).data;
      return red < 60 && blue > 200;
    };
    return [await isBlueWith({ src }), await isBlueWith({ currentTime: video.duration }), document.querySelectorAll('tabwire-pointer').length]`);
  expect({ first, last, pointers }).toEqual({ first: false, last: true, pointers: 0 });
});

test('no video is left of a page with a frame out of reach, or of steps that Pause cut off', async () => {
  const steps = [
    { tool: 'evaluate', args: { expression: `fetch('/begun').then(() => 1)` } },
    { tool: 'wait_for', args: { text: 'never', timeoutMs: 50_000 } },
  ];
  expect(await agent.refused('record', { path: 'cut.gif', steps })).toMatch(/wrong ending.*\.mp4/);
  const recording = agent.refused('record', { path: 'cut.mp4', steps });
  await until('the first step', () => t.site.hits.some((hit) => hit.endsWith('/begun')));
  await t.user.sets({ paused: true });
  expect(await recording).toMatch(/paused all agents/);

  await t.user.sets({ paused: false, blockedSites: ['bank.example'] });
  const framed = t.site.page(`<iframe src="${t.site.page('Balance', { host: 'bank.example' })}"></iframe>`);
  await until('the agents to be resumed', async () => !(await agent.raw('open_tab', { url: framed })).isError);
  expect(await agent.refused('record', { path: 'cut.mp4', steps })).toMatch(
    /frame that is out of reach.*no step was run/,
  );
  expect(fs.readdirSync(folder).filter((name) => name.includes('cut'))).toEqual([]);
});
