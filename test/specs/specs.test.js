// Exported specs, run by Playwright's own runner: each passes as it is, and fails without any one of its outcomes.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../host/src/install/browsers.ts';
import { useBrowser } from '../support/fixture.js';
import { flowsOn, PASSWORD } from '../support/flows.js';
import { installOnDemand } from '../support/on-demand.ts';
import { scratch, start } from '../support/processes.ts';

const t = useBrowser();
const broken = {};
let modules;
let flows;

beforeAll(() => {
  modules = installOnDemand('playwright-test', { '@playwright/test': '1.66.1' });
  flows = flowsOn(t.site, broken);
});

async function run(folder, ...args) {
  const env = { ...process.env, PASSWORD };
  const cli = path.join(modules, '@playwright/test/cli.js');
  return start(process.execPath, [cli, 'test', '--reporter=line', ...args], { cwd: folder, env }).ended;
}

test.each(['orders', 'frames-popups-files', 'mocks-and-emulation', 'widgets', 'storage', 'many-rows'])(
  '%s',
  async (name) => {
    const { url, drive, outcomes } = flows[name];
    const folder = scratch();
    const agent = await t.browser.agentIn(folder, ['--all-tabs']);
    broken.outcome = undefined;
    await agent.call('open_tab', { url });
    await drive(agent, folder);
    await agent.call('export_test', { path: `${name}.spec.ts` });
    const launchOptions = { executablePath: findBrowser(), args: ['--disable-background-networking'] };
    fs.writeFileSync(
      path.join(folder, 'playwright.config.js'),
      `module.exports = ${JSON.stringify({ use: { launchOptions } })}`,
    );
    fs.symlinkSync(modules, path.join(folder, 'node_modules'));

    const passing = await run(folder, '--repeat-each=3', '--workers=1');
    expect(passing.code, passing.stdout).toBe(0);
    for (const outcome of outcomes) {
      broken.outcome = outcome;
      expect((await run(folder, '--timeout=20000')).code, `it passes without "${outcome}"`).toBe(1);
    }
  },
  300_000,
);
