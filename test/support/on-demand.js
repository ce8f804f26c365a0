import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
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
