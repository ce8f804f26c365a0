import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';
import { ROOT } from './processes.js';

/** Installs packages that are too large for every clone into `.cache/<name>`, and gives its `node_modules`. */
export function installOnDemand(name, dependencies, { scripts = false } = {}) {
  const folder = path.join(ROOT, '.cache', name);
  const manifest = JSON.stringify({ private: true, dependencies });
  const stamp = path.join(folder, 'installed.json');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== manifest) {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'package.json'), manifest);
    const args = ['install', '--no-audit', '--no-fund', '--loglevel=error', `--ignore-scripts=${!scripts}`];
    const { status } = spawn.sync('npm', args, { cwd: folder, stdio: ['ignore', process.stderr, process.stderr] });
    if (status !== 0) throw new Error(`npm could not install ${Object.keys(dependencies).join(', ')}.`);
    fs.writeFileSync(stamp, manifest);
  }
  return path.join(folder, 'node_modules');
}

/** Some of what is installed on demand needs it. */
export function node22() {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  const prefix = path.join(ROOT, '.cache', 'node22');
  const node = path.join(prefix, 'bin', 'node');
  if (fs.existsSync(node)) return node;
  if (!which.sync('micromamba', { nothrow: true }))
    throw new Error('This test needs Node 22. Run it with that, or install micromamba to have it fetched.');
  execFileSync('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', 'nodejs=22']);
  return node;
}
