// What a site has stored in the browser.
export type StorageArea = 'local' | 'session';

export interface StoredItem {
  name: string;
  /** Its start, where it is long. */
  value: string;
  length: number;
}

export interface WebStorage extends Record<StorageArea, StoredItem[]> {
  databases: string[];
  caches: string[];
  serviceWorkers: string[];
}

export const NO_STORAGE: WebStorage = { local: [], session: [], databases: [], caches: [], serviceWorkers: [] };

export interface StoredCookie {
  name: string;
  value: string;
  domain: string;
  path: string;
  /** Seconds since 1970. */
  expires: number;
  session: boolean;
  httpOnly: boolean;
  secure: boolean;
  /** It is Secure and the page is not, so the page cannot read it. */
  needsHttps?: boolean;
  sameSite?: 'Strict' | 'Lax' | 'None';
  partitionKey?: { topLevelSite: string; hasCrossSiteAncestor: boolean };
}

export type StoredKind = 'cookie' | StorageArea;

export interface SiteStorage extends WebStorage {
  cookie: StoredCookie[];
}
