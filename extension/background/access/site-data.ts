// One site's cookies and stored data. Chrome's commands for them reach every site, so the limit is drawn here.

import { isLoopbackHost, isUnderHost } from '../../../protocol/address.ts';
import type { SendAny } from '../cdp/commands.ts';
import { hostnameOf } from '../model/site-aliases.ts';
import type { StoredCookie } from '../model/storage.ts';
import type { KnownSecrets } from '../secrets/known.ts';

/** Not cookies, which Chrome would clear for the whole domain around the host. */
const STORED_DATA = 'local_storage,indexeddb,cache_storage,service_workers,file_systems,storage_buckets';

export class SiteData {
  readonly url: URL;
  readonly #send: SendAny;
  readonly #secrets: KnownSecrets;

  constructor(url: URL, send: SendAny, secrets: KnownSecrets) {
    this.url = url;
    this.#send = send;
    this.#secrets = secrets;
  }

  /** The cookies that the host gets on any of its paths. */
  async cookies(): Promise<StoredCookie[]> {
    const { hostname, origin, protocol } = this.url;
    const isOfSite = ({ domain, partitionKey }: StoredCookie) =>
      (domain.startsWith('.') ? isUnderHost(hostname, domain.slice(1)) : domain === hostname) &&
      (!partitionKey || isUnderHost(hostname, hostnameOf(partitionKey.topLevelSite)));
    const cookies = (await this.#send('Storage.getCookies', {})).cookies.filter(isOfSite);
    for (const cookie of cookies) this.#secrets.addCookie(cookie, origin);
    const isSecure = protocol === 'https:' || isLoopbackHost(hostname) || isUnderHost(hostname, 'localhost');
    return cookies
      .map((cookie) => ({ ...cookie, needsHttps: cookie.secure && !isSecure }))
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  /** A cookie that is there already keeps its attributes. A new one is for the whole host, until the browser quits. */
  async setCookie(name: string, value: string, old?: StoredCookie): Promise<void> {
    const { path = '/', httpOnly, sameSite, partitionKey, secure = /^__(?:host|secure)-/i.test(name) } = old ?? {};
    await this.#send('Network.setCookie', {
      name,
      value,
      url: this.url.origin,
      domain: old?.domain.startsWith('.') ? old.domain : undefined,
      expires: old && !old.session ? old.expires : undefined,
      ...{ path, httpOnly, sameSite, partitionKey, secure },
    });
  }

  async deleteCookies(cookies: StoredCookie[]): Promise<void> {
    const remove = ({ name, domain, path, partitionKey }: StoredCookie) =>
      this.#send('Network.deleteCookies', { name, domain, path, partitionKey });
    await Promise.all(cookies.map(remove));
  }

  async clearStoredData(): Promise<void> {
    await this.#send('Storage.clearDataForOrigin', { origin: this.url.origin, storageTypes: STORED_DATA });
  }
}
