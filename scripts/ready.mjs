// Gets a fresh clone ready: packages, the build and a browser. It needs nothing but Node.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const run = (command) => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] });
const changedAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
}
await import('./build.mjs');

const { importSource } = await import('./import-source.mjs');
const { findBrowser, installBrowserCommand, thisSystem } = await importSource('host/src/install/browsers.ts');
if (!findBrowser()) {
  const isDebian = fs.existsSync('/etc/os-release') && /^ID=debian$/m.test(fs.readFileSync('/etc/os-release', 'utf8'));
  if (!isDebian || process.getuid() !== 0) {
    console.error(
      `Found no Chromium-family browser. Install one, then try again:\n  ${installBrowserCommand(thisSystem())}`,
    );
    process.exit(1);
  }
  run('apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium');
}
