// Requests and responses: those that the page makes.
import type { RequestState, ResponseState } from '../../../../protocol/script.ts';
import { bytesOf, textOf, toBase64 } from './bytes.ts';
import { type Frame, frameOf } from './frame.ts';
import { CallSite } from './link.ts';
import { refusing } from './refusals.ts';
import type { SandboxTab } from './tab.ts';
import { URLSearchParams } from './url.ts';

export type Headers = Record<string, string>;

export const lowerCased = (headers: Headers = {}): Headers =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value]) => (value === undefined ? [] : [[name.toLowerCase(), `${value}`]])),
  );
const asList = (headers: Headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));

/** How far one request has got. Its `Request` and `Response` read it, and the tab's events fill it. */
export class Exchange {
  readonly tab: SandboxTab;
  readonly state: RequestState;
  readonly request = new Request(this);
  response: Response | null = null;
  ending: { ms: number; errorText?: string } | undefined;
  redirectedFrom: Exchange | undefined;
  redirectedTo: Exchange | undefined;
  #waiting: (() => void)[] = [];

  constructor(tab: SandboxTab, state: RequestState) {
    this.tab = tab;
    this.state = state;
  }

  update(change: Partial<Pick<Exchange, 'response' | 'ending'>>): void {
    Object.assign(this, change);
    for (const wake of this.#waiting.splice(0)) wake();
  }

  async until(holds: () => unknown): Promise<void> {
    while (!holds()) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  allHeaders(of: 'request' | 'response'): Promise<Headers> {
    return this.tab.ask(`${of}.allHeaders`, 'allHeaders', { requestId: this.state.id, of });
  }
}

export class Request extends refusing('request') {
  readonly #exchange: Exchange;

  constructor(exchange: Exchange) {
    super();
    this.#exchange = exchange;
  }

  url(): string {
    return this.#exchange.state.url;
  }

  method(): string {
    return this.#exchange.state.method;
  }

  resourceType(): string {
    return this.#exchange.state.type;
  }

  isNavigationRequest(): boolean {
    return this.resourceType() === 'document';
  }

  frame(): Frame {
    return frameOf(this.#exchange.tab, this.#exchange.state.frameId);
  }

  headers(): Headers {
    return { ...this.#exchange.state.headers };
  }

  async allHeaders(): Promise<Headers> {
    return { ...this.headers(), ...(await this.#exchange.allHeaders('request')) };
  }

  async headersArray(): Promise<object[]> {
    return asList(await this.allHeaders());
  }

  async headerValue(name: string): Promise<string | null> {
    return (await this.allHeaders())[name.toLowerCase()] ?? null;
  }

  postData(): string | null {
    return this.#exchange.state.postData ?? null;
  }

  postDataBuffer(): Uint8Array | null {
    const text = this.postData();
    return text === null ? null : bytesOf(toBase64(text));
  }

  postDataJSON(): unknown {
    const text = this.postData();
    if (!text) return null;
    if (this.headers()['content-type']?.includes('urlencoded')) return Object.fromEntries(new URLSearchParams(text));
    return JSON.parse(text);
  }

  async response(): Promise<Response | null> {
    const exchange = this.#exchange;
    await exchange.until(() => exchange.response ?? exchange.ending);
    return exchange.response;
  }

  failure(): { errorText: string } | null {
    const errorText = this.#exchange.ending?.errorText;
    return errorText ? { errorText } : null;
  }

  redirectedFrom(): Request | null {
    return this.#exchange.redirectedFrom?.request ?? null;
  }

  redirectedTo(): Request | null {
    return this.#exchange.redirectedTo?.request ?? null;
  }

  timing(): Record<string, number> {
    const { state, response, ending } = this.#exchange;
    const unknown = 'domainLookupStart domainLookupEnd connectStart secureConnectionStart connectEnd'.split(' ');
    return {
      startTime: state.startedAt,
      ...Object.fromEntries(unknown.map((name) => [name, -1])),
      requestStart: 0,
      responseStart: (response && heads.get(response)?.headMs) ?? -1,
      responseEnd: ending?.ms ?? -1,
    };
  }

  toJSON(): string {
    return `${this.method()} ${this.url()}`;
  }
}

const heads = new WeakMap<object, ResponseState>();

/** What the page's responses and those of `page.request` have in common. */
export class ApiResponse extends refusing('response') {
  readonly #url: string;
  readonly #head: ResponseState;
  readonly #base64: () => Promise<string>;

  constructor(url: string, head: ResponseState, base64: () => Promise<string>) {
    super();
    [this.#url, this.#head, this.#base64] = [url, head, base64];
    heads.set(this, head);
  }

  url(): string {
    return this.#url;
  }

  status(): number {
    return this.#head.status;
  }

  statusText(): string {
    return this.#head.statusText;
  }

  ok(): boolean {
    return this.status() >= 200 && this.status() < 300;
  }

  headers(): Headers {
    return { ...this.#head.headers };
  }

  headersArray(): object[] | Promise<object[]> {
    return asList(this.headers());
  }

  async body(): Promise<Uint8Array> {
    return bytesOf(await this.#base64());
  }

  async text(): Promise<string> {
    return textOf(await this.#base64());
  }

  async json(): Promise<unknown> {
    const site = new CallSite();
    const text = await this.text();
    try {
      return JSON.parse(text);
    } catch {
      throw site.error(`The answer (${this.status()}) is not JSON. It begins: ${text.slice(0, 200)}`, 'SyntaxError');
    }
  }

  async dispose(): Promise<void> {}

  toJSON(): string {
    return `${this.status()} ${this.url()}`;
  }
}

export class Response extends ApiResponse {
  readonly #exchange: Exchange;

  constructor(exchange: Exchange, head: ResponseState) {
    const { tab, state } = exchange;
    super(state.url, head, () => tab.ask('response.body', 'responseBody', { requestId: state.id }));
    this.#exchange = exchange;
  }

  request(): Request {
    return this.#exchange.request;
  }

  frame(): Frame {
    return this.request().frame();
  }

  fromServiceWorker(): boolean {
    return !!heads.get(this)?.fromServiceWorker;
  }

  async finished(): Promise<null> {
    await this.#exchange.until(() => this.#exchange.ending);
    return null;
  }

  async allHeaders(): Promise<Headers> {
    return { ...this.headers(), ...(await this.#exchange.allHeaders('response')) };
  }

  override async headersArray(): Promise<object[]> {
    return asList(await this.allHeaders());
  }

  async headerValue(name: string): Promise<string | null> {
    return (await this.allHeaders())[name.toLowerCase()] ?? null;
  }

  override toJSON(): string {
    return `${this.status()} ${this.request().toJSON()}`;
  }
}
