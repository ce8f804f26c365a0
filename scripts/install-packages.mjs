// Installs the packages of the build, and with --tests those of the tests, if they are missing or out of date.
// It needs nothing but Node.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @param {string} file */
const changedAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const cwd of process.argv.includes('--tests') ? ['.', 'test'] : ['.']) {
  if (changedAt(`${cwd}/node_modules/.package-lock.json`) >= changedAt(`${cwd}/package-lock.json`)) continue;
  // Under `npm install -g GIT_URL`, npm hands its own -g down and prepares the clone without any packages.
  const here = '--global=false --location=project --prefix=.';
  execSync(`npm ci ${here} --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error`, {
    cwd,
    stdio: ['ignore', process.stderr, process.stderr],
  });
}
