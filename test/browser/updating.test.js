// A new build never runs with an old worker. Chrome keeps a worker in the profile, and replaces it only when told.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOST_NAME } from '../../protocol/release.ts';
import { overHttp } from '../support/agent.ts';
import { launch } from '../support/browser.ts';
import { startOwnBrowser } from '../support/own-browser.js';
import { cli, ROOT, scratch, start } from '../support/processes.ts';
import { readJson, restore, restoreSettings, sample } from '../support/samples.js';
import { freePort } from '../support/site.ts';
import { until } from '../support/wait.ts';

const DIST = path.join(ROOT, 'dist');
const manifest = readJson(DIST, 'extension', 'manifest.json');
const BUILD = manifest.version_name;
const stored = readJson(sample('format-1', 'extension-storage.json'));

/** As the workers of 0.1.0 do, it greets the host with its version, and tells pages nothing of its build. */
const OLD_WORKER = `chrome.runtime.onConnect.addListener((port) => port.postMessage({ type: 'event' }));
  self.greet = () => new Promise((answered) => {
    const port = chrome.runtime.connectNative('${HOST_NAME}');
    port.onMessage.addListener(() => answered(port.disconnect()));
    port.postMessage({ type: 'request', id: 1, method: 'hello', body: { version: '0.1.0' } });
  });`;

/** The stored state of 0.1.0, and a stand-in for its extension in the folder that `place` gives. */
async function earlierRelease(place) {
  const env = restore('format-1', 'home', { 7390: await freePort(), 7443: await freePort() });
  const profile = path.join(env.HOME, 'profile');
  const extension = path.join(place(env, profile), 'extension');
  restoreSettings('format-1', profile);
  fs.writeFileSync(path.join(profile, 'Default', 'Preferences'), '{"extensions":{"ui":{"developer_mode":true}}}');
  fs.cpSync(path.join(DIST, 'extension'), extension, { recursive: true });
  const old = { ...manifest, version: '0.1.0', version_name: undefined };
  fs.writeFileSync(path.join(extension, 'manifest.json'), JSON.stringify(old));
  fs.writeFileSync(path.join(extension, 'background.js'), OLD_WORKER);
  const hostState = () =>
    ['profiles', 'remotes'].map((folder) => readJson(env.TABWIRE_HOME, folder, `${stored.profileId}.json`));
  const browser = await startOwnBrowser(profile, env, extension);
  await until('the old worker', () => browser.user.inWorker(() => 'greet' in self));
  return { env, profile, extension, hostState, before: hostState(), browser };
}

/** Runs the command line of a build that differs from this one in its id alone. */
function otherBuild(build) {
  const dist = scratch('dist');
  fs.cpSync(DIST, dist, { recursive: true });
  for (const name of fs.readdirSync(dist, { recursive: true }).filter((file) => /\.(?:c?js|json)$/.test(file))) {
    const file = path.join(dist, name);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(/\+.*/.exec(BUILD)[0], build));
  }
  return (args, env) =>
    start(process.execPath, [path.join(dist, 'host', 'tabwire.cjs'), ...args], { env, input: '' }).ended;
}

test('launch takes over the profile of an earlier release, with its settings, token and pairings', async () => {
  const { env, profile, hostState, before, browser: old } = await earlierRelease((_, at) => path.join(at, 'Tabwire'));
  await old.stop();
  const browser = await launch({ env, profile });
  onTestFinished(() => browser.stop());
  expect(browser.token).toBe(before[0].token);
  expect(await browser.user.sets({})).toMatchObject(stored);
  expect(hostState()).toMatchObject(before);
  await browser.user.sets({ paused: false });
  const paired = await overHttp(readJson(env.TABWIRE_HOME, 'credentials', 'buildbox.json'));
  expect(await paired.refused('open_tab', { url: 'http://bank.example/' })).toMatch(/has blocked that site/);
  await paired.close();
});

test("in the user's own browser a worker of 0.1.0 is named, and a later one reloads itself, once", async () => {
  const { env, profile, extension, hostState, before, browser } = await earlierRelease(({ TABWIRE_HOME }) =>
    path.join(TABWIRE_HOME, 'app'),
  );
  onTestFinished(() => browser.stop());
  const { user, context } = browser;
  const said = async (running) => Object.values(await running).join('\n');
  const serves = (command) =>
    until('the bridge', async () => /user has paused/.test(await said(command(['call', 'list_tabs']))), 30_000);

  await cli(['setup', '--profile', profile], { env });
  await user.inWorker(() => self.greet());
  for (const args of [['call', 'list_tabs'], ['doctor']])
    expect(await said(cli(args, { env }))).toMatch(/extension 0\.1\.0, and the host is [\s\S]*reload button/);
  const page = await context.newPage();
  await page.goto(`chrome-extension://${await user.inWorker(() => chrome.runtime.id)}/popup.html`);
  // The page closes under the click.
  const closed = page.waitForEvent('close');
  page
    .getByRole('button', { name: 'Reload Tabwire' })
    .click()
    .catch(() => {});
  await closed;
  await serves((args) => cli(args, { env }));

  const next = otherBuild('+next');
  expect(await said(next(['call', 'list_tabs'], env))).toMatch(/versions differ.*\+next.*tabwire setup/);
  await next(['setup', '--profile', profile], env);
  await serves((args) => next(args, env));
  expect(await user.sets({})).toMatchObject(stored);
  expect(hostState()).toMatchObject(before);

  // Only the manifest is new, so a reload brings the same worker again.
  const hosts = () => fs.readdirSync(path.join(env.TABWIRE_HOME, 'hosts')).filter((name) => name.endsWith('.json'));
  const [first] = hosts();
  fs.copyFileSync(path.join(DIST, 'extension', 'manifest.json'), path.join(extension, 'manifest.json'));
  await user.inWorker(() => void chrome.storage.local.set({ links: 'none', localOnly: false })).catch(() => {});
  await until('a new host', () => hosts().some((name) => name !== first));
  await serves((args) => next(args, env));
  expect((await user.sets({})).reloadedFor).toMatch(/\+next to /);
});
