// Exported specs under Playwright's own runner, which so judges our locators too.
// Each passes as it is, and fails without any one of its outcomes.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../host/src/install/browsers.ts';
import { tabIdIn } from '../support/agent.ts';
import { useBrowser } from '../support/fixture.js';
import { BROKEN_HEADER, flowsOn, PASSWORD } from '../support/flows.js';
import { ROOT, scratch, start } from '../support/processes.ts';

const MODULES = path.join(ROOT, 'test/node_modules');
const LONG_MS = 300_000;

const t = useBrowser();
const replies = {};
let folder;
let flows;

const specOf = (name) => fs.readFileSync(path.join(folder, `${name}.spec.ts`), 'utf8');

beforeAll(async () => {
  [folder, flows] = [scratch(), flowsOn(t.site)];
  fs.symlinkSync(MODULES, path.join(folder, 'node_modules'), 'junction');
  const agent = await t.browser.agentIn(folder, ['--all-tabs']);
  for (const [name, { url, drive }] of Object.entries(flows)) {
    const tabId = tabIdIn(await agent.call('open_tab', { url }));
    await drive(agent, folder);
    replies[name] = await agent.call('export_test', { path: `${name}.spec.ts` });
    await agent.call('close_tab', { tabId, force: true });
  }
  await t.browser.stop();
  t.browser = undefined;
}, LONG_MS);

/** Gives each project's error, or undefined if it passed. */
async function run(projects, workers) {
  const launchOptions = { executablePath: findBrowser(), args: ['--disable-background-networking'] };
  const config = { projects, workers, retries: 0, reporter: 'json', use: { launchOptions } };
  fs.writeFileSync(path.join(folder, 'playwright.config.js'), `module.exports = ${JSON.stringify(config)}`);
  const cli = path.join(MODULES, '@playwright/test/cli.js');
  const { stdout } = await start(process.execPath, [cli, 'test'], { cwd: folder, env: { ...process.env, PASSWORD } })
    .ended;
  const { suites, errors } = JSON.parse(stdout);
  expect(errors).toEqual([]);
  const runs = suites.flatMap(({ specs }) => specs.flatMap(({ tests }) => tests));
  expect(runs).toHaveLength(projects.length);
  return Object.fromEntries(
    runs.map(({ projectName, results: [{ errors }] }) => [projectName, errors.at(-1)?.message]),
  );
}

test(
  'each spec passes on the unchanged app',
  async () => {
    const patient = { timeout: 120_000, expect: { timeout: 30_000 } };
    const ended = await run(
      Object.keys(flows).map((name) => ({ name, testMatch: `${name}.spec.ts`, ...patient })),
      2,
    );
    for (const [name, error] of Object.entries(ended)) expect.soft(error, specOf(name)).toBeUndefined();
  },
  LONG_MS,
);

test(
  'each spec fails without an outcome',
  async () => {
    // Playwright starts a new browser after each failure, so all of them take minutes.
    const chosen = (outcomes) => (process.env.EVERY_OUTCOME ? outcomes : outcomes.slice(0, 1));
    const projects = Object.entries(flows).flatMap(([name, { outcomes }]) =>
      chosen(outcomes).map((outcome) => ({
        name: `${name} without "${outcome}"`,
        testMatch: `${name}.spec.ts`,
        expect: { timeout: 1000 },
        use: { actionTimeout: 3000, extraHTTPHeaders: { [BROKEN_HEADER]: outcome } },
      })),
    );
    const passed = Object.entries(await run(projects, 2)).flatMap(([name, error]) => (error ? [] : name));
    expect(passed).toEqual([]);
  },
  LONG_MS,
);

test("a script's locators and checks are written as it gave them, and its own code is named", () => {
  const spec = specOf('script');
  expect(spec).toContain(`getByRole('listitem').filter({ has: page.getByText('Milk') }).getByRole('button').click()`);
  expect(spec).toContain(`await expect(page.getByRole('listitem')).toHaveText([/^Tea/i, 'Jam Drop']);`);
  expect(spec).toContain(`await expect(page.getByRole('listitem').nth(2)).not.toBeVisible();`);
  expect(spec).toContain(`await page.getByLabel('Item').fill('Jam');`);
  expect(replies.script).toMatch(/not exported:\n.*evaluate.*code is left out/);
});

test("a script's further pages are opened, and an expect of a value is named as left out", () => {
  const spec = specOf('script-pages');
  expect(spec).toContain('const otherPage = await page.context().newPage();');
  expect(spec).toContain('const otherPage2 = await otherUser.newPage();');
  expect(replies['script-pages']).toMatch(/not exported:\n.*expect of a value/);
});

test('keys mean the same on every system', () => {
  const spec = specOf('keys');
  expect(spec).toContain(`press('ControlOrMeta+k')`);
  expect(spec).toContain(`process.platform === 'darwin' ? 'Alt+Backspace' : 'Control+Backspace'`);
  expect(spec).toContain(`modifiers: ['ControlOrMeta']`);
  expect(spec).toContain('Kept Hello big First and second abc true');
  expect(spec).not.toMatch(/End'/);
});
