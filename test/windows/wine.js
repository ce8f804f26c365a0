// A Windows under Wine, with Node for Windows, which is fetched on demand.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import which from 'which';
import { ROOT, scratch, start } from '../support/processes.ts';
import { until } from '../support/wait.ts';

const here = (name) => path.join(import.meta.dirname, name);

function windowsNode() {
  const folder = path.join(ROOT, '.cache', 'windows-node');
  const missing = ['wine', !fs.existsSync(folder) && 'micromamba'].find(
    (program) => program && !which.sync(program, { nothrow: true }),
  );
  if (missing) throw new Error(`This test needs ${missing}. Install it, then try again.`);
  const create = ['create', '-q', '-y', '-p', folder, '--platform', 'win-64', '-c', 'conda-forge', '--no-deps'];
  if (!fs.existsSync(folder)) execFileSync('micromamba', [...create, 'nodejs=20.20.0']);
  return path.join(folder, 'node.exe');
}

export async function startWine() {
  const node = windowsNode();
  const prefix = path.join(ROOT, '.cache', 'wine');
  const env = {
    PATH: process.env.PATH,
    HOME: scratch('home'),
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    // Or Wine offers to download .NET and a web engine.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };
  const wine = (...args) => spawnSync('wine', args, { env, stdio: 'ignore' });
  wine('winecfg', '-v', 'win10');
  for (const vendor of ['Google', 'Policies']) wine('reg', 'delete', `HKCU\\Software\\${vendor}`, '/f');
  const onLinux = (file) => path.join(prefix, 'drive_c', file.slice(2).replaceAll('\\', '/'));
  const portFile = 'C:\\port.txt';
  fs.rmSync(onLinux(portFile), { force: true });
  spawn('wine', [node, `Z:${here('inside.cjs')}`, portFile], { env, stdio: 'ignore' });
  const port = await until(
    'Node to start under Wine',
    () => fs.existsSync(onLinux(portFile)) && /^(\d+)\n/.exec(fs.readFileSync(onLinux(portFile), 'utf8'))?.[1],
    120_000,
  );
  const relayArgs = (request) => [here('relay.js'), port, JSON.stringify(request)];
  return {
    node,
    onLinux,
    /** The arguments with which this machine's Node stands for a program there. */
    relayArgs,
    async run(command, args, options) {
      const { stdout } = await start(process.execPath, relayArgs({ kind: 'run', command, args, ...options })).ended;
      return JSON.parse(stdout);
    },
    /** Ends all that runs in this test's own prefix. */
    stop: () => spawnSync('wineserver', ['-k'], { env }),
  };
}
