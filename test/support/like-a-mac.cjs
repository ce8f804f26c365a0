// Preloaded, this makes Node take Linux for a Mac whose privacy settings keep it from the folder MAC_GUARDED.
// As there, a path can be looked at, but not opened, listed or written. MAC_LIBRARY stands for /Library.
const fs = require('node:fs');

const { MAC_GUARDED, MAC_LIBRARY } = process.env;
Object.defineProperty(process, 'platform', { value: 'darwin' });

function check(file) {
  if (MAC_GUARDED && `${file}/`.startsWith(`${MAC_GUARDED}/`))
    throw Object.assign(new Error(`EPERM: operation not permitted, '${file}'`), { code: 'EPERM' });
}

for (const name of ['open', 'access', 'readdir', 'readFile', 'writeFile', 'mkdir', 'rm']) {
  const [now, later] = [fs[`${name}Sync`], fs.promises[name]];
  fs[`${name}Sync`] = (file, ...rest) => check(file) ?? now(file, ...rest);
  fs.promises[name] = async (file, ...rest) => check(file) ?? later(file, ...rest);
}

const { existsSync } = fs;
if (MAC_LIBRARY) fs.existsSync = (file) => existsSync(`${file}`.replace(/^\/Library\//, `${MAC_LIBRARY}/`));
