// Makes the npm tarball and the zip for the Chrome Web Store, in the folder given or in release/.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import spawn from 'cross-spawn';
import project from '../package.json' with { type: 'json' };

const root = fileURLToPath(new URL('..', import.meta.url));
const {
  positionals: [folder],
  values,
} = parseArgs({ allowPositionals: true, options: { 'no-zip': { type: 'boolean' } } });
const release = path.resolve(folder ?? path.join(root, 'release'));
if (!folder) fs.rmSync(release, { recursive: true, force: true });
fs.mkdirSync(release, { recursive: true });

/** npm would run `prepare`, and so build again under any test that is using the build. */
function packTarball(staging: string): string {
  const { scripts, devDependencies, ...published } = project;
  for (const name of [...published.files, 'README.md', 'LICENSE'])
    fs.cpSync(path.join(root, name), path.join(staging, name), { recursive: true });
  fs.writeFileSync(path.join(staging, 'package.json'), `${JSON.stringify(published, null, 2)}\n`);
  const { status, stdout, stderr } = spawn.sync('npm', ['pack', '--json', '--pack-destination', release], {
    cwd: staging,
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  // Without the version, so that one command installs it in every shell: cmd and PowerShell expand no wildcard.
  const tarball = path.join(release, 'tabwire-latest.tgz');
  fs.renameSync(path.join(release, JSON.parse(stdout)[0].filename), tarball);
  return tarball;
}

interface WebExt {
  default: { cmd: { build(options: object, more: object): Promise<{ extensionPath: string }> } };
}

async function packExtension(staging: string): Promise<string> {
  // It is large, so it comes with the tests' packages.
  const main = createRequire(path.join(root, 'test', 'package.json')).resolve('web-ext');
  const { default: webExt }: WebExt = await import(pathToFileURL(main).href);
  fs.cpSync(path.join(root, 'dist', 'extension'), staging, { recursive: true });
  const file = path.join(staging, 'manifest.json');
  // The store refuses a key, and gives the extension an id of its own.
  const { key, ...manifest } = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
  const options = {
    sourceDir: staging,
    artifactsDir: release,
    filename: `tabwire-extension-${manifest.version}.zip`,
    overwriteDest: true,
  };
  return (await webExt.cmd.build(options, { showReadyMessage: false })).extensionPath;
}

for (const pack of values['no-zip'] ? [packTarball] : [packTarball, packExtension]) {
  const staging = fs.mkdtempSync(path.join(os.tmpdir(), 'tabwire-'));
  console.log(await pack(staging));
  fs.rmSync(staging, { recursive: true });
}
