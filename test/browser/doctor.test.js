// `doctor` and `uninstall`, where what is on the machine differs from what `setup` recorded. No browser is needed.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { EXTENSION_ID } from '../../protocol/release.ts';
import { CLI, cli, freshUser, scratch, start } from '../support/processes.ts';

const MANIFEST = path.join('NativeMessagingHosts', 'dev.tabwire.host.json');

/** Their PATH has no browser, and no `ps` with which to see those of other tests. */
function newUser() {
  const env = freshUser({ PATH: scratch() });
  const tabwire = (...args) => cli(args, { env });
  const faults = async () =>
    JSON.parse((await tabwire('doctor', '--json')).stdout).checks.filter(({ status }) => status === 'broken');
  /** As the user would: pasted into a shell. */
  const follow = ({ fix }) =>
    start('/bin/sh', ['-c', `"$0" "$1" ${/"tabwire (.*?)"/.exec(fix)[1]}`, process.execPath, CLI], { env }).ended;
  return { env, tabwire, faults, follow, inHome: (...parts) => path.join(env.HOME, ...parts) };
}

const loadExtension = (folder) =>
  fs.mkdirSync(path.join(folder, 'Default', 'Local Extension Settings', EXTENSION_ID), { recursive: true });

describe.concurrent.runIf(process.platform === 'linux')('doctor', () => {
  test('names the browser that setup left out, before and after the extension is loaded there', async () => {
    const { tabwire, faults, follow, inHome } = newUser();
    const chromium = inHome('.config', 'chromium');
    fs.mkdirSync(path.join(chromium, 'Default'), { recursive: true });
    expect((await tabwire('setup', '--browser', 'chrome')).stdout).toMatch(/Ctrl\+L[\s\S]*Pin Tabwire/);
    expect((await faults())[0].fix).toBe('Run "tabwire setup --browser chromium".');
    loadExtension(chromium);
    const found = await faults();
    expect(found).toMatchObject([{ check: 'manifest', detail: expect.stringContaining('has the extension') }]);
    await follow(found[0]);
    expect(await faults()).toMatchObject([{ fix: expect.stringContaining('Tabwire is switched on') }]);
  });

  test("restores a profile's lost manifest by its fix, and so does a plain setup", async () => {
    const { tabwire, faults, follow } = newUser();
    const manifest = path.join(scratch("Jo's profile"), MANIFEST);
    await tabwire('setup', '--profile', path.join(manifest, '..', '..'));
    for (const mend of [async () => follow((await faults())[0]), () => tabwire('setup')]) {
      fs.rmSync(path.dirname(manifest), { recursive: true });
      expect([(await mend()).code, fs.existsSync(manifest)]).toEqual([0, true]);
    }
  });

  test('setup refuses a profile that cannot be there, and says when it has made one', async () => {
    const { env, tabwire, inHome } = newUser();
    const refused = await tabwire('setup', '--profile', inHome('profilse', 'work'));
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no folder') });
    expect(fs.readdirSync(env.HOME)).toEqual([]);
    expect((await tabwire('setup', '--profile', inHome('wrok'))).stdout).toMatch(/no browser has used it yet.*\n$/);
  });

  test('setup gives the setting that codex exec needs, and uninstall names what it leaves', async () => {
    const { tabwire, inHome } = newUser();
    const setup = async () => (await tabwire('setup', '--browser', 'chrome', '--agent', 'codex')).stdout;
    const [setting] = /default_tools_approval_mode.*\n/.exec(await setup());
    fs.appendFileSync(inHome('.codex', 'config.toml'), setting);
    expect(await setup()).not.toContain(setting);
    for (const name of ['pictures', 'files']) fs.mkdirSync(inHome('.tabwire', name));
    expect((await tabwire('uninstall')).stdout).toMatch(/files: files that agents saved\n.*pictures: pictures of/);
  });

  // Root may write anywhere, unless it gives that right up.
  const asUser =
    process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'] : ['env'];
  test.runIf(which.sync(asUser[0], { nothrow: true }))('explains a read-only state folder, as setup does', async () => {
    const { env } = newUser();
    fs.mkdirSync(env.TABWIRE_HOME, { mode: 0o500 });
    for (const args of [['doctor'], ['setup', '--browser', 'chrome']]) {
      const { code, stdout, stderr } = await start(
        which.sync(asUser[0]),
        [...asUser.slice(1), process.execPath, CLI, ...args],
        { env },
      ).ended;
      expect([code, stdout + stderr]).toEqual([
        1,
        expect.stringMatching(/state folder.* is read-only[\s\S]*chmod.*TABWIRE_HOME/),
      ]);
    }
  });
});

describe.concurrent.runIf(process.platform === 'linux')('uninstall, after the state folder was deleted,', () => {
  test.each([
    ['and set up again', [['setup', '--browser', 'edge', '--agent', 'cursor']]],
    ['and left so', []],
  ])('%s, removes what the first setup wrote and nothing else', async (_, commands) => {
    const { env, tabwire, inHome } = newUser();
    const [cursor, codex, gemini] = ['.cursor/mcp.json', '.codex/config.toml', '.gemini/settings.json'].map((file) =>
      inHome(file),
    );
    const own = JSON.stringify({ mcpServers: { tabwire: { command: '/elsewhere/tabwire' } } });
    fs.mkdirSync(path.dirname(gemini));
    fs.writeFileSync(gemini, own);
    await tabwire('setup', '--browser', 'chrome', '--agent', 'cursor', 'codex');
    fs.rmSync(env.TABWIRE_HOME, { recursive: true });
    for (const args of commands) await tabwire(...args);
    const { stdout } = await tabwire('uninstall');
    for (const file of [cursor, codex]) {
      expect(stdout).toContain(`removed the entry from ${file}`);
      expect(fs.readFileSync(file, 'utf8')).not.toContain('tabwire');
    }
    expect(fs.existsSync(inHome('.config', 'google-chrome', MANIFEST))).toBe(false);
    expect(stdout).toContain(`left the entry in ${gemini}`);
    expect(fs.readFileSync(gemini, 'utf8')).toBe(own);
  });
});
