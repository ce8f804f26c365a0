// Puts the page script into a frame's isolated world, once for each document.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { PageScript } from '../../content/page/main.ts';
import pageSource from '../../content/page/main.ts?source';
import { COPIED_BINDING } from '../../shared/page-protocol.ts';
import type { TabView } from '../access/tab-view.ts';
import type { ExecutionContext, Frame } from '../cdp/frames.ts';
import { bundled, evaluate, expression } from '../cdp/page-functions.ts';
import type { TabPlugin } from '../cdp/plugins.ts';
import type { Tab } from '../cdp/tab.ts';
import { PageGone } from '../model/errors.ts';

/** A script left by an earlier run of the worker may be of another version, and is replaced. */
const RUN = crypto.randomUUID();
const startPageScript = bundled(`() => {${pageSource}}`);

type ScriptWorld = typeof globalThis & { tabwirePage?: PageScript; tabwireRun?: string };

/**
 * Runs in the page, and gives the document's key. With `ifAlive` it leaves alone the world of an extension that has been
 * reloaded, which stays in the page, cut off from its APIs.
 */
function installInWorld(run: string, ifAlive: boolean, start: () => void): string | undefined {
  const world: ScriptWorld = globalThis;
  if (ifAlive && !world.chrome?.runtime?.id) return undefined;
  if (world.tabwireRun !== run) {
    void world.tabwirePage?.call('stopWatching', []);
    start();
    world.tabwireRun = run;
  }
  return world.tabwirePage?.documentKey;
}

/** Runs in the page. */
function endInWorld(agentId?: string): void {
  void (globalThis as ScriptWorld).tabwirePage?.call(agentId ? 'forgetAgent' : 'stopWatching', [agentId]);
}

const INJECTION_MS = 1000;

/** One document with the page script in it, and what is remembered of it between calls. */
export class PageDocument {
  readonly frame: Frame;
  readonly main: ExecutionContext;
  readonly isolated: ExecutionContext;
  /** The same for as long as the document lives, through the back-forward cache too. */
  readonly key: string;
  /** The id of its `<iframe>` in the parent document. */
  ownerId: number | undefined;
  secretsKey: string | undefined;
  /** Resolves once Playwright's selector engine is in it. */
  engine: Promise<void> | undefined;
  /** The nodes whose listeners the debugger has found, and the page script has been told of. */
  readonly listeningNodes = new Set<number>();

  constructor(frame: Frame, main: ExecutionContext, isolated: ExecutionContext, key: string) {
    this.frame = frame;
    this.main = main;
    this.isolated = isolated;
    this.key = key;
  }

  get isCurrent(): boolean {
    return this.frame.main?.uniqueId === this.main.uniqueId;
  }
}

/**
 * Only a content script's world can open closed shadow roots. A frame that takes no content script gets a plain one.
 */
async function newIsolatedWorld(view: TabView, frame: Frame, main: ExecutionContext): Promise<ExecutionContext> {
  frame.isolated = undefined;
  const target = { tabId: view.id, allFrames: !!frame.parent };
  const injected = browser.scripting.executeScript({ target, func: () => {}, injectImmediately: true }).catch(ignore);
  await view.askUnless(injected, () => !!frame.isolated, INJECTION_MS);
  // A round trip, by whose end the event that announces the new world has arrived.
  if (!frame.isolated) await view.send('Runtime.getIsolateId', undefined, main.session);
  if (frame.main !== main) throw new PageGone();
  if (frame.isolated) return frame.isolated;
  let made: ExecutionContext | undefined;
  const stop = view.on('Runtime.executionContextCreated', ({ context }, session) => {
    if (context.name === 'tabwire' && context.auxData?.frameId === frame.id) made = { ...context, session };
  });
  await view.send('Page.createIsolatedWorld', { frameId: frame.id, worldName: 'tabwire' }, main.session).finally(stop);
  if (!made || frame.main !== main) throw new PageGone();
  frame.isolated = made;
  return made;
}

async function install(view: TabView, frame: Frame, main: ExecutionContext): Promise<PageDocument> {
  const runIn = async (isolated: ExecutionContext, ifAlive: boolean) => {
    isolated.session.post('Runtime.addBinding', { name: COPIED_BINDING, executionContextId: isolated.id });
    const installing = expression(installInWorld, RUN, ifAlive, startPageScript);
    const { result, exceptionDetails } = await evaluate({ ...isolated, via: view }, installing);
    if (exceptionDetails)
      throw new TabwireError('Tabwire cannot run in this kind of document. Take a screenshot to see it.');
    return result.value ? new PageDocument(frame, main, isolated, result.value) : undefined;
  };
  const document =
    (frame.isolated && (await runIn(frame.isolated, true))) ??
    (await runIn(await newIsolatedWorld(view, frame, main), false));
  if (!document) throw new PageGone();
  return document;
}

export class PageScripts implements TabPlugin {
  readonly name = 'page scripts';
  readonly #tab: Tab;
  readonly #documents = new WeakMap<ExecutionContext, Promise<PageDocument>>();

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  documentIn(view: TabView, frame: Frame): Promise<PageDocument> {
    const main = view.mainWorld(frame);
    const known = this.#documents.get(main);
    if (known) return known;
    const installing = install(view, frame, main);
    this.#documents.set(main, installing);
    installing.catch(() => this.#documents.delete(main));
    return installing;
  }

  end(agentId?: string): Promise<unknown> {
    const ending = expression(endInWorld, agentId);
    return Promise.allSettled(this.#tab.frames.all.map(({ isolated }) => isolated && evaluate(isolated, ending)));
  }
}
