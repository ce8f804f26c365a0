// Frames, and what a page shares with its top frame.
import { type UrlMatch, urlMatches } from 'playwright:urlMatch';
import type { FrameState } from '../../../../protocol/script.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { type Address, addressOf, type PageFunction, pageCode, pageOfTab, pageValue } from './address.ts';
import { CallSite, type Options, sleep } from './link.ts';
import { byFirstMatch, handleOf, type Locator, locating, PLAIN_READS } from './locator.ts';
import { allowOnly, refusingOthers } from './refusals.ts';
import type { SandboxTab } from './tab.ts';

type LoadState = StepArgs<'waitForLoadState'>['state'];

/**
 * `page.fill(selector, text)` is `locator.fill(text)` on the first match. By method, how many arguments precede the
 * options.
 */
const SHORTCUTS = {
  ...Object.fromEntries(PLAIN_READS.filter((read) => /^(?:is|in|text)/.test(read)).map((read) => [read, 0])),
  ...{ click: 0, dblclick: 0, tap: 0, hover: 0, focus: 0, check: 0, uncheck: 0 },
  ...{
    fill: 1,
    type: 1,
    press: 1,
    setChecked: 1,
    selectOption: 1,
    setInputFiles: 1,
    getAttribute: 1,
    dispatchEvent: 2,
  },
};

const ADD_TAG = `async ({ tag, source, url, content, type }) => {
  const element = Object.assign(document.createElement(tag), url ? { [source]: url } : { textContent: content });
  if (tag === 'link') element.rel = 'stylesheet';
  if (type) element.type = type;
  const loaded = url && new Promise((onload, fail) => Object.assign(element, { onload, onerror: () => fail(new Error('Could not load ' + url)) }));
  document.head.append(element);
  await loaded;
}`;

/** A path is matched on the site that the tab shows, as Playwright does with its `baseURL`. */
export function matchesUrl(tab: SandboxTab, url: string, match: UrlMatch | undefined): boolean {
  const isPath = typeof match === 'string' && match.startsWith('/');
  return urlMatches(isPath ? tab.state.url : undefined, url, match);
}

export function framing(owner: string) {
  class Framing extends locating(owner) {
    get #address(): Address {
      return addressOf(this) as Address;
    }

    url(): string {
      const { tab, frameId } = this.#address;
      return frameId ? (frameStateOf(this)?.url ?? '') : tab.state.url;
    }

    title(): Promise<string> {
      const { tab, frameId } = this.#address;
      return tab.ask(`${owner}.title`, 'content', { frameId, part: 'title' });
    }

    content(): Promise<string> {
      const { tab, frameId } = this.#address;
      return tab.ask(`${owner}.content`, 'content', { frameId, part: 'html' });
    }

    async evaluate(code: PageFunction, arg?: unknown): Promise<unknown> {
      const { tab, frameId } = this.#address;
      return pageValue(await tab.ask<string>(`${owner}.evaluate`, 'evaluate', { frameId, ...pageCode(code, arg) }));
    }

    async evaluateHandle(code: PageFunction, arg?: unknown): Promise<object> {
      const { tab, frameId } = this.#address;
      const args = { frameId, ...pageCode(code, arg), givesHandle: true };
      return handleOf(this.#address, await tab.ask<string>(`${owner}.evaluateHandle`, 'evaluate', args));
    }

    async waitForFunction(code: PageFunction, arg?: unknown, options?: Options): Promise<object> {
      const { tab, frameId } = this.#address;
      const args = { frameId, ...pageCode(code, arg) };
      const value = pageValue(await tab.ask<string>(`${owner}.waitForFunction`, 'waitForFunction', args, options));
      return refusingOthers('handle', { jsonValue: async () => value, dispose: async () => {}, toJSON: () => value });
    }

    waitForTimeout(ms: number): Promise<void> {
      new CallSite().announce();
      return sleep(ms);
    }

    waitForLoadState(state: LoadState = 'load', options?: Options): Promise<void> {
      return this.#address.tab.ask(`${owner}.waitForLoadState`, 'waitForLoadState', { state }, options);
    }

    async waitForURL(match: UrlMatch, options: Options & { waitUntil?: LoadState } = {}): Promise<void> {
      allowOnly(`${owner}.waitForURL`, options, ['timeout', 'waitUntil']);
      const { tab } = this.#address;
      const { timeout, waitUntil: state = 'load' } = options;
      const site = new CallSite();
      const isThere = () => matchesUrl(tab, this.url(), match);
      if (!isThere())
        await tab.events
          .wait('framenavigated', isThere, tab.timeoutFor('event', timeout), site, `the URL ${match}`)
          .catch((error: Error) => {
            throw Object.assign(error, {
              message: `${error.message.replace(/ Since the.*/s, '')} It is ${this.url()}`,
            });
          });
      await tab.ask(`${owner}.waitForURL`, 'waitForLoadState', { state }, { timeout }, site);
    }

    dragAndDrop(source: string, target: string, { strict, ...options }: Options = {}): Promise<void> {
      return matchOf(this, source, strict).dragTo(matchOf(this, target, strict), options);
    }

    async setContent(html: string, options?: Options): Promise<void> {
      allowOnly(`${owner}.setContent`, options, ['timeout', 'waitUntil']);
      await this.evaluate('(html) => { document.open(); document.write(html); document.close() }', html);
    }

    async addStyleTag(given: { url?: string; content?: string }): Promise<void> {
      allowOnly(`${owner}.addStyleTag`, given, ['url', 'content']);
      await this.evaluate(ADD_TAG, { ...given, tag: given.url ? 'link' : 'style', source: 'href' });
    }

    async addScriptTag(given: { url?: string; content?: string; type?: string }): Promise<void> {
      allowOnly(`${owner}.addScriptTag`, given, ['url', 'content', 'type']);
      await this.evaluate(ADD_TAG, { ...given, tag: 'script', source: 'src' });
    }
  }
  Object.assign(Framing.prototype, byFirstMatch);
  for (const [method, count] of Object.entries(SHORTCUTS)) {
    function value(this: Framing, selector: string, ...args: unknown[]): unknown {
      const { strict, ...options } = (args[count] ?? {}) as Options;
      const locator = matchOf(this, selector, strict);
      return Reflect.get(locator, method).call(
        locator,
        ...Array.from({ length: count }, (_, index) => args[index]),
        options,
      );
    }
    Object.defineProperty(Framing.prototype, method, { value });
  }
  return Framing;
}

function matchOf(parent: Pick<Locator, 'locator'>, selector: string, isStrict: unknown): Locator {
  return isStrict ? parent.locator(selector) : parent.locator(selector).first();
}

function frameStateOf(frame: object): FrameState | undefined {
  const { tab, frameId } = addressOf(frame) as Address;
  return tab.state.frames.find(({ id }, index) => (frameId ? id === frameId : index === 0));
}

const frames = new Map<string, Frame>();

/** The same object each time, since scripts compare them. Without an id it is the top frame. */
export function frameOf(tab: SandboxTab, id?: string): Frame {
  const frameId = id === tab.state.frames[0]?.id ? undefined : id;
  const key = `${tab.state.tabId} ${frameId}`;
  const frame = frames.get(key) ?? new Frame({ tab, frameId });
  frames.set(key, frame);
  return frame;
}

export class Frame extends framing('frame') {
  get #tab(): SandboxTab {
    return (addressOf(this) as Address).tab;
  }

  name(): string {
    return frameStateOf(this)?.name ?? '';
  }

  page(): object | undefined {
    return pageOfTab.get(this.#tab);
  }

  isDetached(): boolean {
    return !frameStateOf(this);
  }

  parentFrame(): Frame | null {
    const parentId = frameStateOf(this)?.parentId;
    return parentId ? frameOf(this.#tab, parentId) : null;
  }

  childFrames(): Frame[] {
    const own = frameStateOf(this)?.id;
    return this.#tab.state.frames.flatMap(({ id, parentId }) => (parentId === own ? frameOf(this.#tab, id) : []));
  }

  toJSON(): string {
    return `frame ${this.url()}`;
  }
}
