// Pages, and the one context that they share.
import type { UrlMatch } from 'playwright:urlMatch';
import type { PageEvent, PageState, RequestState, ResponseState } from '../../../../protocol/script.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { type PageFunction, pageOfTab, screenshot } from './address.ts';
import { exchangeOf, onSocketEvent, payloadOf } from './events.ts';
import { requestContext } from './fetch.ts';
import { type Frame, frameOf, framing, matchesUrl } from './frame.ts';
import { keyboardOf, mouseOf } from './input.ts';
import { CallSite, type Options, runApart } from './link.ts';
import { type Headers, type Request, Response } from './network.ts';
import { allowOnly, refusing, refusingOthers } from './refusals.ts';
import { pauseFor, Route, type RouteHandler, Rules } from './routes.ts';
import { addListening, known, type Predicate, SandboxTab, shared } from './tab.ts';

const NETWORK_EVENTS = ['request', 'response', 'requestfinished', 'requestfailed'];
export const CONTEXT_EVENTS = [...NETWORK_EVENTS, 'console', 'dialog', 'download', 'page'];
export const PAGE_EVENTS = [
  ...CONTEXT_EVENTS.filter((name) => name !== 'page'),
  ...['close', 'domcontentloaded', 'filechooser', 'framenavigated', 'load', 'pageerror', 'popup', 'websocket'],
];

/** The script's pages by tab id, in the order in which it got them. */
const tabs = new Map<number, { tab: SandboxTab; page: Page; rules: Rules }>();
const openTabs = () => [...tabs.values()].filter(({ tab }) => !tab.state.isClosed);

function initScriptOf(script: PageFunction | { content: string }, arg: unknown): string {
  if (typeof script === 'function') return `(${script})(${JSON.stringify(arg) ?? ''})`;
  if (typeof script !== 'string') allowOnly('addInitScript', script, ['content']);
  return typeof script === 'string' ? script : script.content;
}

type Arrival = { request: RequestState; response: ResponseState } | undefined;

export class Page extends framing('page') {
  readonly keyboard: object;
  readonly mouse: ReturnType<typeof mouseOf>;
  readonly touchscreen = refusingOthers('touchscreen', { tap: (x: number, y: number) => this.mouse.click(x, y) });
  readonly request: object;
  readonly #tab: SandboxTab;
  readonly #rules: Rules;

  constructor(tab: SandboxTab, rules: Rules) {
    super({ tab });
    [this.#tab, this.#rules] = [tab, rules];
    [this.keyboard, this.mouse, this.request] = [keyboardOf(tab), mouseOf(tab), requestContext(tab)];
    addListening(this, 'A page', PAGE_EVENTS, tab.events);
  }

  context(): Context {
    return new Context(this.#tab);
  }

  async #navigate(method: string, args: StepArgs<'navigate'>, options?: Options): Promise<Response | null> {
    const arrival = await this.#tab.ask<Arrival>(`page.${method}`, 'navigate', args, options);
    if (!arrival) return null;
    const exchange = exchangeOf(this.#tab, arrival.request);
    if (!exchange.response) exchange.update({ response: new Response(exchange, arrival.response), ending: { ms: -1 } });
    return exchange.response;
  }

  goto(url: string | URL, options?: Options): Promise<Response | null> {
    return this.#navigate('goto', { url: `${url}` }, options);
  }

  reload(options?: Options): Promise<Response | null> {
    return this.#navigate('reload', { action: 'reload' }, options);
  }

  goBack(options?: Options): Promise<Response | null> {
    return this.#navigate('goBack', { action: 'back' }, options);
  }

  goForward(options?: Options): Promise<Response | null> {
    return this.#navigate('goForward', { action: 'forward' }, options);
  }

  close(options?: Options): Promise<void> {
    return this.#tab.ask('page.close', 'close', {}, options);
  }

  isClosed(): boolean {
    return this.#tab.state.isClosed;
  }

  async opener(): Promise<Page | null> {
    return tabs.get(this.#tab.state.openerId ?? -1)?.page ?? null;
  }

  /** A tab that is driven runs as if it were in front, so the user's screen is left alone. */
  async bringToFront(): Promise<void> {}

  mainFrame(): Frame {
    return frameOf(this.#tab);
  }

  frames(): Frame[] {
    return [this.mainFrame(), ...this.#tab.state.frames.slice(1).map(({ id }) => frameOf(this.#tab, id))];
  }

  frame(given: string | { name?: string; url?: UrlMatch }): Frame | null {
    const { name, url } = typeof given === 'string' ? { name: given, url: undefined } : given;
    return (
      this.frames().find((frame) => (name ? frame.name() === name : matchesUrl(this.#tab, frame.url(), url))) ?? null
    );
  }

  waitForEvent(name: string, options?: Parameters<SandboxTab['waitForEvent']>[2]): Promise<unknown> {
    return this.#tab.waitForEvent('page.waitForEvent', known('A page', PAGE_EVENTS, name), options);
  }

  #waitForTraffic(
    name: 'request' | 'response',
    match: string | RegExp | Predicate,
    options?: Options,
  ): Promise<unknown> {
    const predicate = typeof match === 'function' ? match : (seen: Request) => matchesUrl(this.#tab, seen.url(), match);
    const what = `a ${name} that matches ${typeof match === 'function' ? 'the predicate' : match}`;
    return this.#tab.waitForEvent(`A wait for a ${name}`, name, { ...options, predicate }, { what });
  }

  waitForRequest(match: string | RegExp | Predicate, options?: Options): Promise<unknown> {
    return this.#waitForTraffic('request', match, options);
  }

  waitForResponse(match: string | RegExp | Predicate, options?: Options): Promise<unknown> {
    return this.#waitForTraffic('response', match, options);
  }

  async waitForNavigation(options: Options & { url?: UrlMatch } = {}): Promise<null> {
    allowOnly('page.waitForNavigation', options, ['url', 'timeout', 'waitUntil']);
    const [tab, site] = [this.#tab, new CallSite()];
    const { url, timeout, waitUntil: state = 'load' } = options;
    const isMeant = (frame: Frame) => frame === this.mainFrame() && matchesUrl(tab, frame.url(), url);
    await tab.events.wait('framenavigated', isMeant, tab.timeoutFor('event', timeout), site, 'a navigation');
    await tab.ask(
      'page.waitForNavigation',
      'waitForLoadState',
      { state } as StepArgs<'waitForLoadState'>,
      { timeout },
      site,
    );
    return null;
  }

  route(match: UrlMatch, handler: RouteHandler, options?: object): Promise<void> {
    this.#rules.add(match, handler, options);
    return pauseFor(this.#tab, rulesOf(this.#tab));
  }

  unroute(match?: UrlMatch, handler?: RouteHandler): Promise<void> {
    this.#rules.remove(match, handler);
    return pauseFor(this.#tab, rulesOf(this.#tab));
  }

  unrouteAll(options?: object): Promise<void> {
    allowOnly('page.unrouteAll', options, ['behavior']);
    return this.unroute();
  }

  addInitScript(script: PageFunction | { content: string }, arg?: unknown): Promise<void> {
    return this.#tab.ask('page.addInitScript', 'addInitScript', { source: initScriptOf(script, arg) });
  }

  setExtraHTTPHeaders(headers: Headers): Promise<void> {
    return this.#tab.ask('page.setExtraHTTPHeaders', 'setExtraHTTPHeaders', { headers });
  }

  setViewportSize(size: Options): Promise<void> {
    return this.#tab.ask('page.setViewportSize', 'setViewportSize', {}, size);
  }

  viewportSize(): PageState['viewport'] {
    return { ...this.#tab.state.viewport };
  }

  emulateMedia(options?: Options): Promise<void> {
    return this.#tab.ask('page.emulateMedia', 'emulateMedia', {}, options);
  }

  screenshot(options?: Options): Promise<Uint8Array> {
    return screenshot({ tab: this.#tab }, options);
  }

  ariaSnapshot(options?: Options): Promise<string> {
    return this.#tab.ask('page.ariaSnapshot', 'read', { selector: 'body', read: 'ariaSnapshot' }, options);
  }

  setDefaultTimeout(ms: number): void {
    this.#tab.defaultTimeout = ms;
  }

  setDefaultNavigationTimeout(ms: number): void {
    shared.navigationTimeout = ms;
  }

  async #messages(name: 'console' | 'pageerror'): Promise<unknown[]> {
    const events = await this.#tab.ask<(PageEvent & { name: typeof name })[]>('page.consoleMessages', 'messages', {});
    return events.filter((event) => event.name === name).map((event) => payloadOf(this.#tab, event));
  }

  consoleMessages(options?: object): Promise<unknown[]> {
    allowOnly('page.consoleMessages', options, []);
    return this.#messages('console');
  }

  pageErrors(options?: object): Promise<unknown[]> {
    allowOnly('page.pageErrors', options, []);
    return this.#messages('pageerror');
  }

  toJSON(): string {
    return `page ${this.url()}`;
  }
}

const contextRules = new Rules();
/** What the context has set up, to be done again for each page that comes later. */
const contextSetups: ((page: Page) => Promise<void>)[] = [];

function rulesOf(tab: SandboxTab): Rules['all'] {
  return [...(tabs.get(tab.state.tabId)?.rules.all ?? []), ...contextRules.all];
}

/** Its listeners and routes apply to all pages. Cookies and offline mode apply to the page whose `context()` it is. */
class Context extends refusing('context') {
  readonly request: object;
  readonly #tab: SandboxTab;

  constructor(tab: SandboxTab) {
    super();
    this.#tab = tab;
    this.request = requestContext(tab);
    addListening(this, 'The context', CONTEXT_EVENTS, shared.events);
  }

  pages(): Page[] {
    return openTabs().map(({ page }) => page);
  }

  async newPage(options?: Options): Promise<Page | undefined> {
    const identity = this.#tab.state.identity;
    const tabId = await this.#tab.ask<number>('context.newPage', 'newPage', {}, { identity, ...options });
    return tabs.get(tabId)?.page;
  }

  waitForEvent(name: string, options?: Parameters<SandboxTab['waitForEvent']>[2]): Promise<unknown> {
    known('The context', CONTEXT_EVENTS, name);
    return this.#tab.waitForEvent('context.waitForEvent', name, options, { events: shared.events });
  }

  async route(match: UrlMatch, handler: RouteHandler, options?: object): Promise<void> {
    contextRules.add(match, handler, options);
    await Promise.all(openTabs().map(({ tab }) => pauseFor(tab, rulesOf(tab))));
  }

  async unroute(match?: UrlMatch, handler?: RouteHandler): Promise<void> {
    contextRules.remove(match, handler);
    await Promise.all(openTabs().map(({ tab }) => pauseFor(tab, rulesOf(tab))));
  }

  unrouteAll(options?: object): Promise<void> {
    allowOnly('context.unrouteAll', options, ['behavior']);
    return this.unroute();
  }

  async #inEveryPage(setUp: (page: Page) => Promise<void>): Promise<void> {
    contextSetups.push(setUp);
    await Promise.all(this.pages().map(setUp));
  }

  addInitScript(script: PageFunction | { content: string }, arg?: unknown): Promise<void> {
    return this.#inEveryPage((page) => page.addInitScript(script, arg));
  }

  setExtraHTTPHeaders(headers: Headers): Promise<void> {
    return this.#inEveryPage((page) => page.setExtraHTTPHeaders(headers));
  }

  /** What a page copies in answer to an agent goes to a clipboard of the agent's own, which needs no permission. */
  async grantPermissions(names: string[], options?: object): Promise<void> {
    allowOnly('context.grantPermissions', options, ['origin']);
    const other = names.find((name) => !name.startsWith('clipboard-'));
    if (other)
      throw new Error(`Only the user can grant "${other}". Ask them, or replace the API in page.addInitScript().`);
  }

  setOffline(offline: boolean): Promise<void> {
    return this.#tab.ask('context.setOffline', 'setOffline', { offline });
  }

  cookies(urls: string | string[] = []): Promise<object[]> {
    return this.#tab.ask('context.cookies', 'cookies', { urls: [urls].flat() });
  }

  addCookies(cookies: StepArgs<'addCookies'>['cookies']): Promise<void> {
    return this.#tab.ask('context.addCookies', 'addCookies', { cookies });
  }

  clearCookies(options?: Options): Promise<void> {
    return this.#tab.ask('context.clearCookies', 'clearCookies', {}, options);
  }

  setDefaultTimeout(ms: number): void {
    shared.defaultTimeout = ms;
  }
}

export function addPage(state: PageState): { tab: SandboxTab; page: Page } {
  const [tab, rules] = [new SandboxTab(state), new Rules()];
  const page = new Page(tab, rules);
  pageOfTab.set(tab, page);
  tabs.set(state.tabId, { tab, page, rules });
  if (contextRules.all.length > 0) runApart(() => pauseFor(tab, rulesOf(tab)));
  for (const setUp of contextSetups) runApart(() => setUp(page));
  return { tab, page };
}

function noteState(state: PageState): void {
  const entry = tabs.get(state.tabId);
  if (entry) {
    const closes = state.isClosed && !entry.tab.state.isClosed;
    entry.tab.state = state;
    if (closes) entry.tab.events.emit('close', entry.page);
    return;
  }
  const { page } = addPage(state);
  tabs.get(state.openerId ?? -1)?.tab.events.emit('popup', page);
  shared.events.emit('page', page);
}

export function onEvent(tabId: number, event: PageEvent): void {
  if (event.name === 'state') return noteState(event.state);
  const tab = tabs.get(tabId)?.tab;
  if (!tab) return;
  if (event.name === 'route') return Route.handle(tab, event, exchangeOf(tab, event.request).request, rulesOf(tab));
  if (event.name === 'socket') return onSocketEvent(tab, event);
  const audience = CONTEXT_EVENTS.includes(event.name) ? [tab.events, shared.events] : [tab.events];
  if (event.name === 'dialog' && !audience.some((events) => events.has('dialog')))
    return runApart(() => tab.ask('dialog', 'answerDialog', {}));
  const payload = payloadOf(tab, event);
  if (payload) for (const events of audience) events.emit(event.name, payload);
}
