// Reads and writes a page's storage from the isolated world, since the debugger's domains for it are closed to extensions.
import { TabwireError } from '../../../protocol/errors.ts';
import { expression, type PageExpression } from '../cdp/page-functions.ts';
import type { StorageArea, WebStorage } from '../model/storage.ts';
import type { Page } from './page.ts';

/** Runs in the page. Caches and service workers are missing where the page is no secure context. */
async function read(maxChars: number, only?: string): Promise<WebStorage> {
  const itemsOf = (storage: Storage) =>
    Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '')
      .filter((name) => !only || name === only)
      .sort()
      .map((name) => {
        const value = storage.getItem(name) ?? '';
        return { name, value: value.slice(0, maxChars), length: value.length };
      });
  const [databases, cacheNames = [], workers = []] = await Promise.all([
    indexedDB.databases(),
    globalThis.caches?.keys(),
    navigator.serviceWorker?.getRegistrations(),
  ]);
  return {
    local: itemsOf(localStorage),
    session: itemsOf(sessionStorage),
    databases: databases.map(({ name = '' }) => name),
    caches: cacheNames,
    serviceWorkers: workers.map((each) => (each.active ?? each.waiting ?? each.installing)?.scriptURL ?? each.scope),
  };
}

/** Runs in the page. */
function change(area: StorageArea, name?: string, value?: string): void {
  const storage = area === 'local' ? localStorage : sessionStorage;
  if (name === undefined) storage.clear();
  else if (value === undefined) storage.removeItem(name);
  else storage.setItem(name, value);
}

async function run<Result>(page: Page, code: PageExpression<Result>): Promise<Result> {
  const { result, exceptionDetails } = await page.evaluate(code);
  if (!exceptionDetails) return result.value as Result;
  throw new TabwireError(
    /Quota/.test(exceptionDetails.exception?.description ?? '')
      ? 'The storage is full, so nothing was set. Delete an item, or give a shorter value.'
      : "Chrome denies this page its storage: it is sandboxed, or the browser's settings block the site's data. Try another of the site's pages.",
  );
}

export function readWebStorage(page: Page, maxChars: number, only?: string): Promise<WebStorage> {
  return run(page, expression(read, maxChars, only));
}

/** Without a value it removes the item, and without a name all of them. */
export function changeWebStorage(page: Page, area: StorageArea, name?: string, value?: string): Promise<void> {
  return run(page, expression(change, area, name, value));
}
