import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import spawn from 'cross-spawn';
import which from 'which';
import { ROOT } from './processes.ts';

/** Installs packages that are too large for every clone into `.cache/<name>`, and gives its `node_modules`. */
export function installOnDemand(name: string, dependencies: Record<string, string>, { scripts = false } = {}): string {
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

/** Installs programs from conda-forge into `.cache/<name>`, and gives its `bin`. */
export function installPrograms(name: string, ...specs: string[]): string {
  const prefix = path.join(ROOT, '.cache', name);
  const stamp = path.join(prefix, 'installed.txt');
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== specs.join(' ')) {
    if (!which.sync('micromamba', { nothrow: true }))
      throw new Error(`This needs ${specs.join(', ')}. Install micromamba to have it fetched.`);
    fs.rmSync(prefix, { recursive: true, force: true });
    execFileSync('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...specs]);
    fs.writeFileSync(stamp, specs.join(' '));
  }
  return path.join(prefix, 'bin');
}

/** Some of what is installed on demand needs it. */
export function node22(): string {
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  return path.join(installPrograms('node22', 'nodejs=22'), 'node');
}
