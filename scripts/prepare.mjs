// What npm runs after `npm install` in a clone, and to install from a git URL.
import fs from 'node:fs';
import path from 'node:path';
import './install-packages.mjs';

const { tsImport } = await import('tsx/esm/api');
await tsImport('./build.ts', import.meta.url);

// Under `npm install -g GIT_URL`, npm first links its temporary clone into the global folder. It would then
// unpack the package through that link, and delete it with the clone.
const { npm_config_global_prefix: prefix = '' } = process.env;
const installed = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'tabwire');
const isLinkedHere = fs.existsSync(installed) && fs.realpathSync(installed) === fs.realpathSync('.');
if (path.basename(process.cwd()).startsWith('git-clone') && isLinkedHere) {
  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
}
