// The names of identities, and the host names that they become.

import QuickLRU from 'quick-lru';
import browser from 'webextension-polyfill';
import * as z from 'zod';
import { isWebUrl, LOOPBACK_NAMES } from '../../../../protocol/address.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { isForwardHostname } from '../../../../protocol/forwards.ts';
import type { Settings } from '../../../shared/settings.ts';
import { writeStoredState } from '../../../shared/stored-state.ts';
import { quote } from '../../../shared/text.ts';
import { queryTabs } from '../../browser/tabs.ts';
import { hostnameOf, withHostname } from '../../model/site-aliases.ts';
import { addressOf } from '../../model/tab-info.ts';

/** Part of the stored format. */
const STORAGE_KEY = 'localNames';
const storedSchema = z.array(z.tuple([z.string(), z.enum(['user', 'identity'])]));
/** Leaves room for a number in the 63 characters of a label. */
const STEM_CHARS = 58;

const HOST_LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/;
/** Forwards' names, and those that a browser reads as Punycode. */
const RESERVED = /^(?:fwd-|xn--)/;

export function parseIdentity(given: string): string {
  const name = given.trim().toLowerCase();
  if (HOST_LABEL.test(name) && !RESERVED.test(name)) return name;
  throw new TabwireError(
    `${quote(given.slice(0, 80))} cannot be an identity, whose name becomes part of a host name. Use up to 63 of a-z, 0-9 and inner hyphens, such as "alice", with no "fwd-" or "xn--" in front.`,
  );
}

/** `parent` is a forward's name, where the app is behind one. */
export function identityHostname(name: string, parent = 'localhost'): string {
  return `${name}.${parent}`;
}

/** An address on a loopback name or a forward's, as the identity has it. Undefined for any other host. */
export function inIdentity(name: string, url: URL): URL | undefined {
  const [first, ...rest] = url.hostname.split('.');
  const isBase = (labels: string[]) => labels.length === 2 && isForwardHostname(labels.join('.'));
  if (!isWebUrl(url)) return undefined;
  if (LOOPBACK_NAMES.includes(url.hostname)) return withHostname(url, identityHostname(name));
  if (isBase(url.hostname.split('.'))) return withHostname(url, identityHostname(name, url.hostname));
  return first === name && (rest.join('.') === 'localhost' || isBase(rest)) ? url : undefined;
}

const nameAt = (address: string): string | undefined => /([^.]+)\.localhost$/.exec(hostnameOf(address))?.[1];

/** Keeps identities off the names that the user works under, such as `admin.localhost`. */
export class IdentityNames {
  readonly #settings: Settings;
  /** Who has last worked under each name. */
  readonly #owners = new QuickLRU<string, 'user' | 'identity'>({ maxSize: 500 });

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async restore(): Promise<void> {
    const stored = (await browser.storage.local.get(STORAGE_KEY))[STORAGE_KEY];
    for (const [name, owner] of storedSchema.safeParse(stored).data ?? []) this.#owners.set(name, owner);
  }

  /** `isIdentity` is true at the address of an identity that is open. */
  follow(isIdentity: (address: string) => boolean): void {
    browser.webNavigation.onCommitted.addListener(({ url, transitionType }) => {
      const name = nameAt(url);
      // Chrome calls it a reload when it restores an identity's tab after a restart.
      if (name && this.#settings.enabled && transitionType !== 'reload' && !isIdentity(url)) this.#set(name, 'user');
    });
  }

  /**
   * The wanted name, or if the user works under that, the same with a number. An identity gets the same one each time.
   */
  async claim(wanted: string): Promise<string> {
    for (let number = 1; ; number++) {
      const name = number === 1 ? wanted : `${wanted.slice(0, STEM_CHARS)}-${number}`;
      if (await this.#isTakenByUser(name)) continue;
      this.#set(name, 'identity');
      return name;
    }
  }

  /**
   * A name that Tabwire has not seen in use may have been used before it was switched on, so cookies and tabs are
   * checked.
   */
  async #isTakenByUser(name: string): Promise<boolean> {
    const [cookies, tabs] = this.#owners.has(name)
      ? [[], []]
      : await Promise.all([browser.cookies.getAll({ domain: identityHostname(name) }), queryTabs({})]);
    const owner = this.#owners.get(name);
    return owner ? owner === 'user' : cookies.length > 0 || tabs.some((tab) => nameAt(addressOf(tab)) === name);
  }

  #set(name: string, owner: 'user' | 'identity'): void {
    if (this.#owners.get(name) === owner) return;
    this.#owners.set(name, owner);
    void writeStoredState({ [STORAGE_KEY]: [...this.#owners.entriesAscending()] });
  }
}
