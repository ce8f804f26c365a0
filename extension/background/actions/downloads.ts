// The files that an action makes the browser save, or asks it to.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { SETTLE_MS } from '../../../protocol/limits.ts';
import type { TabView } from '../access/tab-view.ts';
import { Prompts } from '../cdp/prompts.ts';
import type { EventOf } from '../cdp/session.ts';
import type { Effect } from '../model/step.ts';
import { originOf } from '../model/tab-info.ts';

/** When a page starts several downloads, the others get this long after the first to begin. */
const OTHERS_MS = 1000;
/** Chrome may close a tab that was opened for a download a moment before it lists that download. */
const CLOSED_TAB_MS = 300;
const LISTED = 10;

type DownloadItem = chrome.downloads.DownloadItem;
type Begun = Pick<EventOf<'Page.downloadWillBegin'>, 'url' | 'suggestedFilename'>;

const isAttachment = ({ type, response }: EventOf<'Network.responseReceived'>): boolean =>
  type === 'Document' &&
  response.status === 200 &&
  Object.entries(response.headers).some(
    ([name, value]) => /^content-disposition$/i.test(name) && /^attachment/i.test(value),
  );

const downloadsSince = (time: number) => browser.downloads.search({ startedAfter: new Date(time).toISOString() });

/** Returns a download once it has ended, or as it stands after `ms`. */
export async function awaitDownload(
  view: TabView,
  url: string,
  since: number,
  ms: number,
): Promise<DownloadItem | undefined> {
  const find = async () => (await downloadsSince(since)).findLast((item) => item.finalUrl === url || item.url === url);
  const ended = async () => {
    const item = await find();
    return item?.state === 'in_progress' ? undefined : item;
  };
  return (await view.untilFound(browser.downloads.onChanged, ms, ended)) ?? find();
}

export class Downloads {
  readonly #view: TabView;
  readonly #startedAt = Date.now();
  readonly #begun: Begun[] = [];
  /** The addresses for which the page has opened tabs. */
  readonly #newTabUrls = new Set<string>();
  /**
   * How many downloads the page has asked for. Chrome says nothing of those that it holds back, so they show only by
   * this count.
   */
  #asked = 0;

  constructor(view: TabView) {
    this.#view = view;
  }

  get any(): boolean {
    return this.#asked + this.#begun.length > 0;
  }

  /** Starts listening, and returns the functions that stop it. */
  start(): (() => void)[] {
    const view = this.#view;
    return [
      view.on('Page.downloadWillBegin', (event) => this.#begun.push(event)),
      view.on('Network.responseReceived', (event) => isAttachment(event) && this.#asked++),
      view.use(Prompts).downloadAsked.listen(() => this.#asked++),
      view.on('Page.windowOpen', ({ url }) => this.#newTabUrls.add(url)),
      view.on('Page.frameRequestedNavigation', ({ url, disposition }) => {
        if (disposition !== 'currentTab') this.#newTabUrls.add(url);
      }),
    ];
  }

  /** `closedAt` is when the last of the action's new tabs closed, if any has. */
  async gather(hasNewTabs: boolean, closedAt = Number.NEGATIVE_INFINITY): Promise<Effect[]> {
    const view = this.#view;
    const missing = () => this.#asked - this.#begun.length;
    await view.until(() => this.#asked === 0 || this.#begun.length > 0, SETTLE_MS).catch(ignore);
    if (this.#begun.length > 0) await view.until(() => missing() <= 0, OTHERS_MS).catch(ignore);
    const elsewhere = hasNewTabs
      ? await this.#inNewTabs(Math.max(0, closedAt + CLOSED_TAB_MS - performance.now()))
      : [];
    const effects = await Promise.all(
      [...this.#begun, ...elsewhere].slice(0, LISTED).map((each) => this.#effectOf(each)),
    );
    const count = missing() - elsewhere.length;
    return count > 0 ? [...effects, { kind: 'downloads not begun', count }] : effects;
  }

  /** The debugger never sees into a tab that was opened only to fetch a file, and closes by itself. */
  async #inNewTabs(ms: number): Promise<Begun[]> {
    const origin = originOf(this.#view.info.url ?? '');
    const isCaused = ({ url, referrer }: DownloadItem) => this.#newTabUrls.has(url) || originOf(referrer) === origin;
    const isNew = ({ url, finalUrl }: DownloadItem) =>
      !this.#begun.some((each) => each.url === url || each.url === finalUrl);
    const items = await this.#view.untilFound(browser.downloads.onCreated, ms, async () => {
      const found = (await downloadsSince(this.#startedAt)).filter(isCaused);
      return found.length > 0 ? found : undefined;
    });
    return items?.filter(isNew).map(({ url }) => ({ url, suggestedFilename: '' })) ?? [];
  }

  async #effectOf({ url, suggestedFilename }: Begun): Promise<Effect> {
    const item = await awaitDownload(this.#view, url, this.#startedAt, SETTLE_MS);
    const isRemote = this.#view.agent.scope.kind === 'remote';
    const path = item?.filename ?? '';
    const name = isRemote || !path ? suggestedFilename || path.replace(/^.*[\\/]/, '') : path;
    if (item?.state === 'interrupted') return { kind: 'download failed', name, why: `${item.error}` };
    const state = item?.state === 'complete' ? 'complete' : 'unfinished';
    return { kind: 'download', name, state, bytes: item?.fileSize ?? 0, isRemote };
  }
}
