// What a script does to a site apart from its page: requests of its own, cookies, extra headers and init scripts.
import { parse } from 'acorn';
import { isWebUrl, parseUrl } from '../../../../protocol/address.ts';
import { ignore } from '../../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../../protocol/errors.ts';
import type { FetchedResponse } from '../../../../protocol/script.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { address, quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { SiteData } from '../../access/site-data.ts';
import { bundled, expression } from '../../cdp/page-functions.ts';
import type { StoredCookie } from '../../model/storage.ts';
import { originOf } from '../../model/tab-info.ts';
import { destinationIn } from '../../tools/destination.ts';
import { refuseMasks } from '../../tools/tool.ts';
import type { ScriptTab, StepHandler, StepHandlers } from './script-tab.ts';
import { msLeft } from './step.ts';
import { bounded, headersFor, OWN_FETCH } from './traffic.ts';

const MAX_FETCH_MS = 120_000;

/** Where a whole address leads from this tab, if the agent may go there. It is never taken for search text. */
function webAddressIn(tab: ScriptTab, given: string): string {
  const url = parseUrl(given);
  if (!url || !isWebUrl(url)) throw new Refusal(say`${quoted(given, { max: 200 })} is not an http or https address.`);
  return destinationIn(tab.inCall, url.href);
}

/** It also runs in the page, as text, so it uses nothing from outside itself. */
async function send(
  { url, method, headers, base64 }: StepArgs<'fetch'>,
  redirect: RequestRedirect,
  ms: number,
): Promise<FetchedResponse | string> {
  try {
    const body = base64 === undefined ? undefined : Uint8Array.fromBase64(base64);
    const signal = AbortSignal.timeout(ms);
    const answer = await fetch(url, {
      method,
      headers,
      body,
      redirect,
      signal,
      credentials: 'include',
      cache: 'no-store',
    });
    if (answer.type === 'opaqueredirect') return 'it redirects, which is followed only on the site that the page shows';
    const { status, statusText } = answer;
    const content = (await answer.bytes()).toBase64();
    return { url: answer.url, status, statusText, headers: Object.fromEntries(answer.headers), base64: content };
  } catch (error) {
    return `${error}`;
  }
}

/**
 * The page's own site is asked from within the page, so that the request has its origin. Another is asked from
 * here, where no CORS applies, but where a redirect could not be judged before it is followed.
 */
const fetchFor: StepHandler<'fetch'> = async (tab, step) => {
  const { view, pages, script } = tab;
  const url = webAddressIn(tab, step.args.url).replace(/#.*/, '');
  refuseMasks(JSON.stringify(step.args.headers), 'A header');
  await script.call.checkSetUp(tab.inCall, true);
  const request = { ...step.args, headers: { ...tab.part(Extras).headers, ...step.args.headers } };
  const ms = Math.ceil(Math.min(msLeft(step), MAX_FETCH_MS));
  const inPage = async () => {
    const page = await tab.retry(step, () => pages.of());
    const sending = expression(send, { ...request, url: url + OWN_FETCH }, 'follow', ms);
    return (await page.evaluate(sending, ms + 1000)).result.value ?? 'the page did not send it';
  };
  const isOwnSite =
    view.hasPage && !view.top.failed && !view.loading.fetching && originOf(view.top.url) === originOf(url);
  const answer = await (isOwnSite ? inPage() : send({ ...request, url }, 'manual', ms)).catch(messageOf);
  if (typeof answer === 'string')
    throw new Refusal(say`${address(url, { max: 300 })} gave no answer: ${quoted(answer, { max: 300 })}`);
  script.call.browser.mustReach(answer.url);
  script.noteSite(answer.url);
  return { ...answer, headers: headersFor(tab, answer.headers), base64: bounded(answer.base64) };
};

/** Runs in the page. */
function runAtOrigins(origins: string[], code: () => void): void {
  if (origins.includes(location.origin)) code();
}

/** Extra headers and init scripts, which last until the script ends. */
export class Extras {
  headers: Record<string, string> = {};
  readonly #tab: ScriptTab;
  readonly #sources: string[] = [];
  /** Init scripts run only in the sites that the script is at or goes to, since others may be out of reach. */
  readonly #origins = new Set<string>();
  #installed: string[] = [];

  constructor(tab: ScriptTab) {
    this.#tab = tab;
    tab.undoings.push(() => {
      this.#uninstall();
      if (Object.keys(this.headers).length > 0)
        tab.view.post('Network.setExtraHTTPHeaders', { headers: {} }, 'every frame');
    });
  }

  async setHeaders(headers: Record<string, string>): Promise<void> {
    const { view } = this.#tab;
    this.headers = headers;
    await Promise.all(
      view.sessions
        .filter(({ kind }) => kind !== 'worker')
        .map((session) => view.send('Network.setExtraHTTPHeaders', { headers }, session)),
    );
  }

  async addInitScript(source: string): Promise<void> {
    this.#sources.push(source);
    await this.expectSite(this.#tab.state.url);
  }

  async expectSite(url: string): Promise<void> {
    this.#origins.add(originOf(url));
    this.#uninstall();
    for (const code of this.#sources) {
      // As a function's body it can neither end the condition nor declare globals by accident.
      const source = expression(runAtOrigins, [...this.#origins], bundled(`() => {\n${code}\n}`));
      const added = await this.#tab.view.sendToBrowser('Page.addScriptToEvaluateOnNewDocument', { source });
      if (added) this.#installed.push(added.identifier);
    }
  }

  #uninstall(): void {
    for (const identifier of this.#installed)
      this.#tab.view.post('Page.removeScriptToEvaluateOnNewDocument', { identifier });
    this.#installed = [];
  }
}

/** Throws unless the code parses by itself. */
function functionBody(code: string): string {
  try {
    parse(code, { ecmaVersion: 'latest', allowReturnOutsideFunction: true });
    return code;
  } catch (error) {
    throw new Refusal(say`The init script does not parse: ${quoted(messageOf(error))}`);
  }
}

function dataOf(tab: ScriptTab, url: string | undefined): SiteData {
  const data = url === undefined ? tab.view.siteData : tab.view.siteDataAt(new URL(webAddressIn(tab, url)));
  tab.script.noteSite(data.url.href);
  return data;
}

function cookieFor({ script }: ScriptTab, cookie: StoredCookie): object {
  const { name, domain, path, expires, httpOnly, secure, sameSite = 'Lax', needsHttps } = cookie;
  const [pair = ''] =
    httpOnly || needsHttps
      ? script.call.mask([{ text: `${name}=${cookie.value}`, form: 'header', name: 'cookie' }])
      : [];
  return {
    name,
    value: pair ? pair.slice(name.length + 1) : cookie.value,
    domain,
    path,
    expires,
    httpOnly,
    secure,
    sameSite,
  };
}

export const site: StepHandlers<
  'fetch' | 'cookies' | 'addCookies' | 'clearCookies' | 'setExtraHTTPHeaders' | 'addInitScript'
> = {
  fetch: fetchFor,

  async cookies(tab, step) {
    const { urls } = step.args;
    const lists = await tab.retry(step, () =>
      Promise.all((urls.length > 0 ? urls : [undefined]).map((url) => dataOf(tab, url).cookies())),
    );
    return lists.flat().map((cookie) => cookieFor(tab, cookie));
  },

  async addCookies(tab, step) {
    await tab.view.attach();
    for (const { name, value, url, domain, expires = -1, ...attributes } of step.args.cookies) {
      refuseMasks(name + value, 'A cookie');
      if (!url && !domain) throw new TabwireError('A cookie needs a url, or a domain and a path.');
      const shown = parseUrl(tab.state.url);
      const host = domain?.replace(/^\./, '');
      const data = dataOf(
        tab,
        url ?? (shown?.hostname === host ? shown?.origin : `${attributes.secure ? 'https' : 'http'}://${host}`),
      );
      // Other hosts of a domain may be out of reach, so the cookie is for this one alone.
      const kept = {
        name,
        value,
        domain: '',
        path: '/',
        httpOnly: false,
        secure: false,
        expires,
        session: expires < 0,
      };
      await data.setCookie(name, value, { ...kept, ...attributes });
      tab.inCall.hooks.afterOtherStep({ kind: 'storage', area: 'cookie', name, value });
    }
  },

  async clearCookies(tab, step) {
    const { name } = step.options;
    const isThere = !name || (await tab.view.siteData.cookies().catch(ignore))?.some((cookie) => cookie.name === name);
    if (isThere)
      await tab.inTurn(step, () =>
        tab.runTool(step, 'storage', { action: name ? 'delete' : 'clear', kind: 'cookie', name }),
      );
  },

  async setExtraHTTPHeaders(tab, { args }) {
    refuseMasks(JSON.stringify(args.headers), 'A header');
    await tab.view.attach();
    await tab.part(Extras).setHeaders(args.headers);
  },

  async addInitScript(tab, { args }) {
    refuseMasks(args.source, 'The init script');
    await tab.view.attach();
    await tab.part(Extras).addInitScript(functionBody(args.source));
  },
};
