// page.route: the script's handlers for requests that the worker has paused.
import { type UrlMatch, urlMatchesEqual } from 'playwright:urlMatch';
import type { PageEvent } from '../../../../protocol/script.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { toBase64 } from './bytes.ts';
import { bodyOf, fetched } from './fetch.ts';
import { matchesUrl } from './frame.ts';
import { CallSite, runApart } from './link.ts';
import { type ApiResponse, type Headers, lowerCased, type Request } from './network.ts';
import { allowOnly, refusing } from './refusals.ts';
import type { SandboxTab } from './tab.ts';

export type RouteHandler = (route: Route, request: Request) => unknown;
type RouteEvent = PageEvent & { name: 'route' };
type Changes = Omit<StepArgs<'continueRoute'>, 'routeId'>;

interface Rule {
  match: UrlMatch;
  handler: RouteHandler;
  timesLeft: number;
}

interface Overrides {
  url?: string;
  method?: string;
  headers?: Headers;
  postData?: unknown;
}

interface Fulfilment {
  status?: number;
  headers?: Headers;
  contentType?: string;
  body?: string | Uint8Array;
  json?: unknown;
  response?: ApiResponse;
}

/** Routes that a handler has been given and has not answered yet, with their tabs. */
export const heldRoutes = new Map<Route, SandboxTab>();

/** The routes of a page, or of the context. The latest comes first. */
export class Rules {
  all: Rule[] = [];

  add(match: UrlMatch, handler: RouteHandler, options: { times?: number } = {}): void {
    allowOnly('route', options, ['times']);
    this.all.unshift({ match, handler, timesLeft: options.times ?? Number.POSITIVE_INFINITY });
  }

  remove(match?: UrlMatch, handler?: RouteHandler): void {
    const isMeant = (rule: Rule) =>
      !match || (urlMatchesEqual(rule.match, match) && (!handler || handler === rule.handler));
    this.all = this.all.filter((rule) => !isMeant(rule));
  }
}

/** The longest word of a glob's path. Chrome pauses only the addresses that have it, and the match is made here. */
function sureWord(match: UrlMatch): string {
  const path = typeof match === 'string' ? match.replace(/\{.*\}|^[^/]*\/\/[^/]*|\\./g, '*') : '';
  return (path.match(/[\w-]+/g) ?? []).reduce((longest, word) => (word.length > longest.length ? word : longest), '');
}

export function pauseFor(tab: SandboxTab, rules: Rule[]): Promise<void> {
  return tab.ask('page.route', 'setRoutes', { parts: rules.map(({ match }) => sureWord(match)) });
}

function changesOf(method: string, { postData, headers, ...rest }: Overrides = {}): Changes {
  allowOnly(method, rest, ['url', 'method', 'headers', 'postData']);
  const given = { ...rest, headers: headers && lowerCased(headers), base64: bodyOf(postData).base64 };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

export class Route extends refusing('route') {
  readonly #tab: SandboxTab;
  readonly #routeId: string;
  readonly #request: Request;
  readonly #rules: Rule[];
  #changes: Changes = {};

  /** Asks the first handler that matches. With none, the request goes on. */
  static handle(tab: SandboxTab, { routeId, isPreflight }: RouteEvent, request: Request, rules: Rule[]): void {
    const matching = rules.filter(({ match, timesLeft }) => timesLeft > 0 && matchesUrl(tab, request.url(), match));
    const route = new Route(tab, routeId, request, matching);
    heldRoutes.set(route, tab);
    runApart(() => (isPreflight && matching.length > 0 ? route.fulfill({ status: 204 }) : route.fallback()));
  }

  constructor(tab: SandboxTab, routeId: string, request: Request, rules: Rule[]) {
    super();
    [this.#tab, this.#routeId, this.#request, this.#rules] = [tab, routeId, request, rules];
  }

  request(): Request {
    return this.#request;
  }

  async fallback(overrides?: Overrides): Promise<void> {
    Object.assign(this.#changes, changesOf('route.fallback', overrides));
    const rule = this.#rules.shift();
    if (!rule) return this.continue();
    rule.timesLeft--;
    runApart(() => rule.handler(this, this.#request));
  }

  continue(overrides?: Overrides): Promise<void> {
    const changes = { ...this.#changes, ...changesOf('route.continue', overrides) };
    return this.#tab.ask('route.continue', 'continueRoute', { routeId: this.#answer(), ...changes });
  }

  abort(errorCode = 'failed'): Promise<void> {
    return this.#tab.ask('route.abort', 'abortRoute', { routeId: this.#answer(), errorCode });
  }

  async fetch(overrides?: Overrides): Promise<ApiResponse> {
    const changes = { ...this.#changes, ...changesOf('route.fetch', overrides) };
    return fetched(await this.#tab.ask('route.fetch', 'fetchRoute', { routeId: this.#routeId, ...changes }));
  }

  async fulfill(given: Fulfilment = {}): Promise<void> {
    allowOnly('route.fulfill', given, ['status', 'headers', 'contentType', 'body', 'json', 'response']);
    const site = new CallSite();
    const routeId = this.#answer();
    const { response, json, status = response?.status() ?? 200 } = given;
    const body = json === undefined ? (given.body ?? (await response?.body()) ?? '') : JSON.stringify(json);
    if (typeof body !== 'string' && !(body instanceof Uint8Array))
      throw site.error('route.fulfill takes a string or a Buffer as body. Give an object as json.', 'TypeError');
    const type = given.contentType ?? (json === undefined ? undefined : 'application/json');
    const headers = { ...lowerCased(given.headers ?? response?.headers()), ...(type && { 'content-type': type }) };
    await this.#tab.ask(
      'route.fulfill',
      'fulfillRoute',
      { routeId, status, headers, base64: toBase64(body) },
      {},
      site,
    );
  }

  #answer(): string {
    if (!heldRoutes.delete(this)) throw new Error('Route is already handled!');
    return this.#routeId;
  }
}
