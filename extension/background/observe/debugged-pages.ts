// Decides where the debugger stays on between actions. Switching it on has Chrome go through every script again.
import * as z from 'zod';
import { isLocalHost, parseUrl } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { MiB } from '../../../protocol/limits.ts';
import { DEV_CLIENT } from '../../shared/dev-servers.ts';
import { siteOf } from '../cdp/frames.ts';
import type { Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { evaluateApart } from '../cdp/user-input.ts';
import { originOf } from '../model/tab-info.ts';

/** With the debugger on, Chrome hashes each script, at about 30 ms a megabyte. */
const MAX_BUILT_BYTES = MiB;
/** A name that says it is minified, or has a version or a hash in it. */
const BUILT = /\.min\.m?js|\?v(?:er)?=|[\da-f]{8}|[.-](?=[a-z_-]*[A-Z\d])[\w-]{8}\.m?js$/;

const LOADED_SCRIPTS = `performance.getEntriesByType('resource').filter(({ name }) => /\\.m?js\\b|client/.test(name)).map((file) => [file.name, file.decodedBodySize])`;
const filesSchema = z.array(z.tuple([z.string(), z.number()]));

const isLocal = (address: string): boolean => isLocalHost(parseUrl(address.replace(/^blob:/, ''))?.hostname ?? '');

export class DebuggedPages {
  readonly #tab: Tab;
  /** By origin. A `large` app is built for release; one that is `wanted` is debugged whatever its size. */
  readonly #apps = new Map<string, 'large' | 'wanted'>();
  /** Of the current document: the requests for built scripts, and what they have brought. */
  #built = { requests: new Set<string>(), bytes: 0 };
  #destination: string | undefined;
  #documents = 0;

  constructor(tab: Tab) {
    const { connection, debugging } = tab;
    this.#tab = tab;
    connection.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) [this.#destination, this.#built] = [undefined, { requests: new Set(), bytes: 0 }];
      debugging.update();
    });
    connection.on('Runtime.executionContextCreated', (_, { kind }) => kind === 'iframe' && debugging.update());
    connection.on('Network.requestWillBeSent', ({ requestId, type, request }) => {
      if (type === 'Script' && this.#isBuilt(request.url)) this.#built.requests.add(requestId);
    });
    // A script is compiled only once all of it is there, so this is in time for a large one.
    connection.on('Network.dataReceived', ({ requestId, dataLength }) => {
      if (this.#built.requests.has(requestId)) this.#addBuilt(dataLength);
    });
  }

  /** For a document that has loaded unseen. */
  async weigh(): Promise<void> {
    const { top } = this.#tab.frames;
    if (!top || !isLocal(this.#origin) || this.#apps.has(this.#origin)) return;
    const files = filesSchema.safeParse(await evaluateApart(top, LOADED_SCRIPTS).catch(ignore)).data ?? [];
    this.#built.bytes = 0;
    this.#addBuilt(files.reduce((sum, [url, bytes]) => sum + (this.#isBuilt(url) ? bytes : 0), 0));
  }

  /** The page is local, and is left alone for its size. */
  get isLarge(): boolean {
    return isLocal(this.#origin) && this.#apps.get(this.#origin) === 'large';
  }

  /** The document has come since the action began. */
  get isLoading(): boolean {
    return this.#tab.loading.documents !== this.#documents;
  }

  readonly covers = (session: Session): boolean => {
    const origin = session.kind === 'page' && this.#destination ? originOf(this.#destination) : this.#origin;
    if (!isLocal(origin) || this.#apps.get(origin) === 'large') return false;
    const frame = session.kind === 'iframe' && this.#tab.frames.all.find(({ main }) => main?.session === session);
    return session.kind === 'page' || isLocal(frame ? siteOf(frame) : session.url);
  };

  /** The top frame is about to go there, or with no address, stays. A page's first scripts run as it arrives. */
  expect(destination: string | undefined): void {
    this.#destination = destination;
    this.#documents = this.#tab.loading.documents;
    this.#tab.debugging.update();
  }

  /** Takes effect with the next action. */
  want(): void {
    this.#apps.set(this.#origin, 'wanted');
  }

  #isBuilt(scriptUrl: string): boolean {
    if (DEV_CLIENT.test(scriptUrl)) this.want();
    return BUILT.test(scriptUrl);
  }

  #addBuilt(bytes: number): void {
    this.#built.bytes += bytes;
    if (this.#built.bytes < MAX_BUILT_BYTES || this.#apps.has(this.#origin)) return;
    this.#apps.set(this.#origin, 'large');
    this.#tab.debugging.update();
  }

  get #origin(): string {
    const { top } = this.#tab.frames;
    return top ? originOf(siteOf(top)) : '';
  }
}
