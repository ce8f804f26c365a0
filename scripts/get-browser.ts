// Without a Chromium-family browser, says how to get one, or as root on Debian installs it.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { findBrowser, installBrowserCommand, thisSystem } from '../host/src/install/browsers.ts';

if (!findBrowser()) {
  const isDebian = fs.existsSync('/etc/os-release') && /^ID=debian$/m.test(fs.readFileSync('/etc/os-release', 'utf8'));
  if (!isDebian || process.getuid?.() !== 0) {
    console.error(
      `Found no Chromium-family browser. Install one, then try again:\n  ${installBrowserCommand(thisSystem())}`,
    );
    process.exit(1);
  }
  execSync('apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium', {
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
