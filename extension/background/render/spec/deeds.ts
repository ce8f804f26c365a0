// Writes the changes that an agent made without acting on a page.
import { parseUrl } from '../../../../protocol/address.ts';
import type { Deed } from '../../model/trail.ts';
import { object, string } from './literals.ts';
import { NotExportable, type Script } from './script.ts';

function storageCalls(script: Script, page: string, deed: Deed & { kind: 'storage' }, url: string): string[] {
  const { area, value } = deed;
  const name = deed.name === undefined ? undefined : script.input(deed.name);
  const given = value === undefined ? undefined : script.input(value, 'data', deed.name);
  const inPage = (code: string) => `${page}.evaluate(() => ${code})`;
  if (area === 'cookie' && given) {
    const origin = parseUrl(script.options.reachable(url))?.origin;
    const site = origin === script.baseUrl ? `new URL(${page}.url()).origin` : string(origin ?? '');
    return [`${page}.context().addCookies([${object({ name, value: given, url: site })}])`];
  }
  // The page has no environment to read a secret from, so the value is handed in.
  if (given) return [`${page}.evaluate(([key, value]) => ${area}Storage.setItem(key, value), [${name}, ${given}])`];
  if (name && area !== 'cookie') return [`${page}.evaluate((key) => ${area}Storage.removeItem(key), ${name})`];
  return (area ? [area] : ['cookie', 'local', 'session']).map((each) =>
    each === 'cookie' ? `${page}.context().clearCookies(${object({ name })})` : inPage(`${each}Storage.clear()`),
  );
}

export function deedLines(script: Script, page: string | undefined, deed: Deed, url: string): string[] {
  if (!page) throw new NotExportable('no exported step opened its tab');
  switch (deed.kind) {
    case 'script':
      throw new NotExportable('scripts are left out; add any that changed the page');
    case 'close':
      return page === 'page' ? [] : [`await ${page}.close();`];
    case 'storage':
      return storageCalls(script, page, deed, url).map((code) => `await ${code};`);
  }
}
