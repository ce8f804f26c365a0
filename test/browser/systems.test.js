// Conditions of macOS, Windows and other browsers, imitated on Linux.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import which from 'which';
import { findBrowser } from '../../host/src/install/browsers.ts';
import { overHttp, overStdio } from '../support/agent.ts';
import { launch } from '../support/browser.ts';
import { cli, freshUser, scratch, start, TESTS } from '../support/processes.ts';
import { startSite } from '../support/site.ts';

const MANIFEST = path.join('NativeMessagingHosts', 'dev.tabwire.host.json');
const onMac = (MAC_GUARDED) => ({
  NODE_OPTIONS: `--require ${JSON.stringify(path.join(TESTS, 'support', 'like-a-mac.cjs'))}`,
  MAC_GUARDED,
});

function write(file, text, mode) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
  return file;
}

describe.concurrent.runIf(process.platform === 'linux')('on a Mac', () => {
  test("whose terminal may not read the browser's folder, each command names the setting", async () => {
    const env = freshUser({ PATH: scratch() });
    const chrome = path.join(env.HOME, 'Library', 'Application Support', 'Google', 'Chrome');
    fs.mkdirSync(path.join(chrome, 'Default'), { recursive: true });
    const refused = (...args) => cli(args, { env: { ...env, ...onMac(chrome) } });
    const advice = /Full Disk Access in System Settings/;
    expect(await refused('setup')).toMatchObject({ code: 1, stderr: expect.stringMatching(advice) });
    expect((await cli(['setup'], { env: { ...env, ...onMac() } })).code).toBe(0);
    const { checks } = JSON.parse((await refused('doctor', '--json')).stdout);
    expect(checks.filter(({ status }) => status !== 'ok')).toMatchObject([
      { check: 'manifest', status: 'warning', fix: expect.stringMatching(advice) },
      { check: 'extension', status: 'warning', fix: expect.stringMatching(advice) },
      { status: 'broken', detail: 'No extension has ever connected.' },
    ]);
    expect((await refused('uninstall')).stderr).toMatch(advice);
  });

  test("setup names the policies of the user's own managed preferences", async () => {
    const [MAC_LIBRARY, PATH] = [scratch(), scratch()];
    const policies = { ExtensionDeveloperModeSettings: 1, RemoteDebuggingAllowed: false, DisableScreenshots: false };
    write(path.join(MAC_LIBRARY, 'Managed Preferences', os.userInfo().username, 'com.google.Chrome.plist'), '');
    write(path.join(PATH, 'plutil'), `#!/bin/sh\necho '${JSON.stringify(policies)}'\n`, 0o700);
    const { stdout } = await cli(['setup', '--browser', 'chrome'], {
      env: freshUser({ ...onMac(), MAC_LIBRARY, PATH }),
    });
    expect(stdout.match(/(?<=The policy )\w+/g)).toEqual(['ExtensionDeveloperModeSettings', 'RemoteDebuggingAllowed']);
  });
});

describe.runIf(process.platform === 'linux')('a browser with the habits of others', () => {
  const env = freshUser();
  // A headless browser raises no prompts.
  const headed = !!which.sync('Xvfb', { nothrow: true });
  const project = path.join(env.HOME, 'Documents', 'shop');
  const bravesManifest = path.join(env.HOME, '.config', 'BraveSoftware', 'Brave-Browser', MANIFEST);
  const profile = scratch('profile');
  let [browser, site, display] = [];

  beforeAll(async () => {
    write(path.join(project, 'note.txt'), 'from the project');
    fs.mkdirSync(path.dirname(bravesManifest), { recursive: true });
    display = headed && start('Xvfb', ['-displayfd', '1']);
    if (display) env.DISPLAY = `:${(await display.printed(/^(\d+)\n/))[1]}`;
    // It leaves the pipe as an elevated Chrome and Edge do on Windows, and reads manifests only where Brave does.
    // What it starts has no right to Documents, as on a Mac.
    const { NODE_OPTIONS } = onMac();
    const program = `#!/bin/sh
for flag in --do-not-de-elevate --edge-skip-compat-layer-relaunch; do
  case " $* " in *" $flag "*) ;; *) exit 0 ;; esac
done
rm -r '${profile}/NativeMessagingHosts' && ln -s '${path.dirname(bravesManifest)}' '${profile}/NativeMessagingHosts'
NODE_OPTIONS='${NODE_OPTIONS}' MAC_GUARDED='${path.dirname(project)}' exec '${findBrowser()}' "$@"
`;
    env.TABWIRE_BROWSER = write(path.join(scratch(), 'brave-browser'), program, 0o700);
    [browser, site] = await Promise.all([launch({ env, profile, headed }), startSite()]);
  });
  afterAll(async () => {
    await browser?.stop();
    site?.close();
    if (display) await display.stop();
  });

  const uploadPage = () => site.page('<input type=file onchange="this.files[0].text().then(say)">');

  test("tabwire mcp uses the project's files by its own rights", async () => {
    const agent = await browser.agentIn(project);
    await agent.call('open_tab', { url: uploadPage() });
    await agent.call('upload_file', { selector: 'input', paths: ['note.txt'] });
    await agent.call('wait_for', { text: 'from the project' });
    await agent.call('screenshot', { path: 'page.png' });
    expect(fs.readFileSync(path.join(project, 'page.png'), 'latin1')).toMatch(/^.PNG/);
  });

  test('an agent whose files the host handles is told the setting', async () => {
    await browser.user.sets({ approvedFolders: [project] });
    const agent = await overHttp(browser, 'editor', () => [{ uri: `file://${project}` }]);
    await agent.call('open_tab', { url: uploadPage() });
    const setting = /macOS keeps Tabwire from that folder.*Privacy & Security/;
    expect(await agent.refused('upload_file', { selector: 'input', paths: ['note.txt'] })).toMatch(setting);
    expect(await agent.refused('screenshot', { path: 'other.png' })).toMatch(setting);
    await agent.close();
  });

  test.runIf(headed)(
    "Chrome's prompt for local network access is named, also for a mocked page, and a slow server is not",
    async () => {
      const agent = await browser.agent();
      const html = `<button onclick="fetch('${site.at('/hang')}', { method: 'POST' }).catch(() => {})">Save</button>`;
      const clickIn = async (url) => {
        await agent.call('navigate', { url, show: 'nothing' });
        await agent.call('evaluate', { expression: "document.querySelector('button').click()" });
        return agent.call('network', { filter: '/hang' });
      };
      const local = site.page(html, { host: 'localhost' });
      await agent.call('open_tab', { url: 'about:blank' });
      expect(await clickIn(local)).toMatch(/pending$/);

      const headers = { 'content-security-policy': 'treat-as-public-address' };
      const waits =
        /^r\d+ waits for Chrome's prompt for local network access; only the user can answer it, so ask them to$/m;
      expect(await clickIn(site.page(html, { host: 'localhost', headers }))).toMatch(waits);
      expect(await agent.call('click', { selector: 'button' })).toMatch(waits);
      expect(await agent.call('wait_for', { timeoutMs: 100 })).toMatch(waits);

      await agent.call('mock_requests', { url: local, body: html });
      expect(await clickIn(local)).toMatch(/waits for Chrome's prompt.*because its document is mocked/);
      await browser.user.send('Browser.setPermission', { permission: { name: 'loopback-network' }, setting: 'denied' });
      await agent.call('navigate', { action: 'reload' });
      expect(await agent.call('click', { selector: 'button' })).toMatch(
        /Chrome denies this page local network access.*mocked/,
      );
    },
  );

  test('doctor and setup say how to mend an entry that names the browser as it was before a new load', async () => {
    const [{ name }] = browser.hosts();
    const entry = (browserName) => ({
      command: process.execPath,
      args: ['mcp', '--all-tabs', '--browser', browserName],
    });
    const file = write(
      path.join(env.HOME, '.cursor', 'mcp.json'),
      JSON.stringify({ mcpServers: { tabwire: entry('old') } }),
    );
    const fix = `change "old" to "${name}" after --browser`;
    const clientFindings = async () =>
      JSON.parse((await browser.cli(['doctor', '--json'])).stdout).checks.filter(({ check }) => check === 'client');
    expect((await browser.cli(['setup', '--browser', 'edge', '--agent', 'cursor'])).stdout).toContain(fix);
    expect(await clientFindings()).toMatchObject([{ status: 'broken', fix: expect.stringContaining(fix) }]);
    write(file, fs.readFileSync(file, 'utf8').replace('"old"', `"${name}"`));
    const agent = await overStdio({ ...JSON.parse(fs.readFileSync(file, 'utf8')).mcpServers.tabwire, env });
    expect(await agent.call('list_tabs')).toMatch(/^tab \d+/);
    await agent.close();
  });

  test("launch takes back what it put into Brave's folder, and starts its own host where one is set up", async () => {
    await browser.stop();
    expect(fs.existsSync(bravesManifest)).toBe(false);
    const installed = { ...env, TABWIRE_HOME: scratch('state'), PATH: scratch() };
    write(path.join(bravesManifest, '..', '..', 'Local State'), '{}');
    await cli(['setup', '--profile', scratch()], { env: installed });
    const manifest = fs.readFileSync(bravesManifest, 'utf8');
    fs.rmSync(path.join(profile, 'NativeMessagingHosts'));
    browser = await launch({ env, profile });
    expect(browser.hosts()).toHaveLength(1);
    await browser.stop();
    expect(fs.readFileSync(bravesManifest, 'utf8')).toBe(manifest);
  });
});
