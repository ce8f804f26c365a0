// Gets a fresh clone ready: packages, the build and a browser. It needs nothing but Node.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import './install-packages.mjs';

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
  execSync('apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium', {
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
