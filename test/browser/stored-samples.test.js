// What an earlier version stored opens whole. test/samples/README.md says how the samples were made.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { overHttp, tabwireMcp } from '../support/agent.ts';
import { startOwnBrowser } from '../support/own-browser.js';
import { cli, startCli } from '../support/processes.ts';
import { readJson, restore, restoreSettings, SAMPLE_SETS, sample } from '../support/samples.js';
import { freePort } from '../support/site.ts';
import { EXTENSION } from '../support/user.ts';

test.each(SAMPLE_SETS)(
  'the settings, token and pairings of %s all work after an update, and doctor and uninstall see the running bridge',
  async (set) => {
    const ports = { 7390: await freePort(), 7443: await freePort() };
    const [env, relayEnv] = [restore(set, 'home', ports), restore(set, 'relay-home', ports)];
    const [profile, stored] = [path.join(env.HOME, 'profile'), readJson(sample(set, 'extension-storage.json'))];
    restoreSettings(set, profile);
    const hostState = () =>
      ['profiles', 'remotes'].map((folder) => readJson(env.TABWIRE_HOME, folder, `${stored.profileId}.json`));
    const before = hostState();
    const [relayCredential, oldCredential] = ['remote.json', 'old.json'].map((name) =>
      path.join(relayEnv.TABWIRE_HOME, name),
    );
    fs.copyFileSync(relayCredential, oldCredential);

    const relay = startCli(['relay', '--port', `${ports[7443]}`], { env: relayEnv });
    onTestFinished(() => relay.stop());
    await Promise.all([relay.printed(/paired already/), cli(['setup', '--profile', profile], { env })]);
    const browser = await startOwnBrowser(profile, env);
    onTestFinished(() => browser.stop());
    const page = await browser.context.newPage();
    await page.goto(`${EXTENSION}/options.html`);
    await page.getByRole('button', { name: 'Resume' }).waitFor();
    // A workspace's tabs ended with their browser.
    expect(await browser.user.sets({})).toMatchObject({ ...stored, holdings: [] });
    expect(hostState()).toMatchObject(before);
    for (const key of ['enabled', 'localOnly', 'allowFiles', 'maskSecrets', 'recorder', 'reloadOnSave'])
      expect([key, await page.locator(`#${key}`).isChecked()]).toEqual([key, stored[key]]);
    expect(await page.locator('#links').inputValue()).toBe(stored.links);
    for (const entry of [...stored.blockedSites, ...stored.uploadFolders, ...stored.recorderHosts])
      await page.getByRole('button', { name: `Remove ${entry}` }).waitFor();
    await page.locator('#remotes li', { hasText: /devbox.*May use every site/ }).waitFor();
    await page.locator('#remotes li', { hasText: /buildbox.*May use wiki\.test/ }).waitFor();

    const { checks } = JSON.parse((await cli(['doctor', '--json'], { env })).stdout);
    expect(checks.filter(({ status }) => status === 'broken')).toMatchObject([
      { check: 'pause', fix: expect.stringContaining('Resume') },
    ]);
    await page.getByRole('button', { name: 'Resume' }).click();
    await page.getByText('Running at').waitFor();
    await relay.printed(/browser.* connected/i);
    const agents = await Promise.all([
      overHttp({ url: `http://127.0.0.1:${ports[7390]}/mcp`, token: before[0].token }),
      overHttp(readJson(env.TABWIRE_HOME, 'credentials', 'buildbox.json')),
      tabwireMcp(['--remote', oldCredential], { env: relayEnv, cwd: relayEnv.HOME }),
    ]);
    for (const agent of agents) {
      expect(await agent.refused('open_tab', { url: 'http://bank.example/' })).toMatch(/has blocked that site/);
      await agent.close();
    }

    expect((await cli(['uninstall'], { env })).stdout).toContain('Tabwire is still running');
    expect(['.cursor', '.codex'].filter((folder) => fs.existsSync(path.join(env.HOME, folder)))).toEqual([]);
    fs.rmSync(env.TABWIRE_HOME, { recursive: true });
    expect((await cli(['uninstall'], { env })).stdout).toContain('Tabwire is still running');
    expect((await cli(['doctor'], { env })).stdout).toContain('Switch Tabwire off and on');
  },
);
