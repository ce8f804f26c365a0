// The secrets that the worker has seen in password fields, cookies and headers. They are kept in memory only, and
// masked wherever they appear again.
import QuickLRU from 'quick-lru';
import { holdsSecret } from '../../shared/secret-names.ts';
import { SecretPool } from './pool.ts';
import { decodeBase64 } from './rules/escapes.ts';
import { cookiesIn, credentialIn, isSessionCookie, kindOfHeader, MAY_BE_SECRET } from './rules/headers.ts';
import { ValueIndex } from './value-index.ts';

/** A password that is being typed. `drafts` are its values so far, which may be only its start. */
interface TypedPassword {
  drafts: string[];
  last: string;
  deleting: boolean;
}

const MAX_DRAFTS = 4;

export class KnownSecrets {
  readonly index = new ValueIndex();
  /** The last value of each header. Forgotten on an eviction, so that a session still in use is learned again. */
  readonly #lastHeaders = new QuickLRU<string, string>({ maxSize: 100 });
  readonly #passwords = new SecretPool(this.index, 400);
  readonly #credentials = new SecretPool(this.index, 400, () => this.#lastHeaders.clear());
  readonly #cookies = new SecretPool(this.index, 800, () => this.#lastHeaders.clear());
  readonly #typing = new QuickLRU<string, TypedPassword>({ maxSize: 20 });

  get pools(): Record<string, SecretPool> {
    return { passwords: this.#passwords, credentials: this.#credentials, cookies: this.#cookies };
  }

  /**
   * The sites of known passwords. A header or cookie is learned again from the next request, but a forgotten password
   * is not.
   */
  get passwordSites(): string[] {
    return [...new Set(this.#passwords.entries.map(([, site]) => site))];
  }

  /** Called again as a person types. A value that turns out to be the start of the next is dropped. */
  addPassword(value: string, site: string): void {
    const { drafts, last, deleting } = this.#typing.get(site) ?? { drafts: [], last: '', deleting: false };
    if (!value || value === last) return;
    const shorter = last.startsWith(value);
    const kept: string[] = [];
    for (const draft of drafts) {
      // A value that is entered a second time is a whole password, and no longer a draft.
      if (draft === value) continue;
      if (value.startsWith(draft) || (shorter && deleting && draft === last)) this.#passwords.delete(draft, site);
      else kept.push(draft);
    }
    if (this.#passwords.add(value, site)) kept.push(value);
    this.#typing.set(site, { drafts: kept.slice(-MAX_DRAFTS), last: value, deleting: shorter });
  }

  addCookie({ name, value, httpOnly }: { name: string; value: string; httpOnly?: boolean }, site: string): void {
    const bare = value.replace(/^"(.*)"$/, '$1');
    if (isSessionCookie(name, bare, httpOnly)) this.#cookies.add(bare, site, name);
  }

  addCookies(cookieString: string, site: string): void {
    this.addHeader('cookie', cookieString, site);
  }

  addHeader(name: string, value: string, site: string): void {
    if (!MAY_BE_SECRET.test(name)) return;
    const key = `${site} ${name}`;
    if (this.#lastHeaders.get(key) === value) return;
    this.#lastHeaders.set(key, value);
    const kind = kindOfHeader(name);
    if (kind === 'credential') this.#addCredential(name, value, site);
    else if (kind) for (const cookie of cookiesIn(value, kind)) this.addCookie(cookie, site);
  }

  #addCredential(name: string, header: string, site: string): void {
    const { value } = credentialIn(name, header);
    // Apps do send `Bearer undefined`, and that word must stay readable.
    if (holdsSecret('token', value)) this.#credentials.add(value, site, name);
    const pair = /^Basic /i.test(header) ? decodeBase64(value) : undefined;
    const colon = pair?.indexOf(':') ?? -1;
    if (!pair || colon < 0) return;
    // Some APIs take their key as the user's name, with no password.
    this.#credentials.add(pair.slice(colon + 1) || pair.slice(0, colon), site, name);
  }
}
