// The worker's handle on the page script of one document.
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { PageApi } from '../../content/page/main.ts';
import pageSource from '../../content/page/main.ts?source';
import { refusalOf } from '../policy.ts';
import { Detached, PageGone, type Protocol, type Session } from '../tab/cdp.ts';
import { type Context, type Frame, reachesFrame, siteOf } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';

/** A script left by an earlier run of the worker may be of another version, and is replaced. */
const RUN = JSON.stringify(crypto.randomUUID());
const INSTALL = `if (globalThis.tabwireRun !== ${RUN}) {
globalThis.tabwirePage?.call('stopWatching', []);
${pageSource}
globalThis.tabwireRun = ${RUN} }
tabwirePage.documentKey`;

const INJECTION_MS = 1000;
/** One stuck advert must not hold up the page around it. */
const CHILD_FRAME_MS = 2000;

const UNREPEATABLE: (keyof PageApi)[] = [
  'announceInput',
  'chooseOptions',
  'copySelection',
  'dropFiles',
  'fillFileInput',
  'offerPaste',
  'scrollBy',
  'selectPhrase',
  'setWholeValue',
  'stageBytes',
  'takeChanges',
  'takeChangesOrNewcomers',
];

type Returned<M extends keyof PageApi> = Awaited<ReturnType<PageApi[M]>>;

function unwrap<T>({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): T {
  if (exceptionDetails) throw new PageGone();
  const { value, error }: { value: T; error?: string } = JSON.parse(result.value);
  if (error) throw new TabwireError(error);
  return value;
}

export class Page {
  readonly tab: Tab;
  readonly frame: Frame;
  readonly context: Context;
  /** The same for as long as the document lives, through the back-forward cache too. */
  readonly key: string;
  readonly #main: Context | undefined;
  #ownerId: number | undefined;

  constructor(tab: Tab, frame: Frame, context: Context, key: string) {
    this.tab = tab;
    this.frame = frame;
    this.context = context;
    this.key = key;
    this.#main = frame.main;
  }

  get session(): Session {
    return this.context.session;
  }

  get isCurrent(): boolean {
    return this.frame.main?.uniqueId === this.#main?.uniqueId;
  }

  call<M extends keyof PageApi>(method: M, ...args: Parameters<PageApi[M]>): Promise<Returned<M>> {
    return this.callWithin(undefined, method, ...args);
  }

  async callWithin<M extends keyof PageApi>(
    ms: number | undefined,
    method: M,
    ...args: Parameters<PageApi[M]>
  ): Promise<Returned<M>> {
    const list = args.map((argument) => JSON.stringify(argument) ?? 'undefined');
    const run = () => this.evaluate(`tabwirePage.call('${method}', [${list}])`, { awaitPromise: true }, ms);
    const answer = await run().catch((error: unknown) => {
      if (!(error instanceof Detached) || UNREPEATABLE.includes(method)) throw error;
      return run();
    });
    return unwrap<Returned<M>>(answer);
  }

  /** For tidying up, which must not wait for a page that may be stuck. */
  post(method: 'stopRecording' | 'disarmGuard'): void {
    this.session.post('Runtime.evaluate', {
      expression: `tabwirePage.call('${method}', [])`,
      uniqueContextId: this.context.uniqueId,
    });
  }

  /** Passes DOM nodes, which the debugger knows by number, as the arguments. */
  async callOnNodes<M extends keyof PageApi>(method: M, backendNodeIds: number[]): Promise<Returned<M>> {
    const objects = await Promise.all(backendNodeIds.map((id) => this.#resolve(id, this.context).catch(ignore)));
    const params = {
      functionDeclaration: `(...nodes) => tabwirePage.call('${method}', nodes)`,
      arguments: objects.map((objectId) => ({ objectId })),
      uniqueContextId: this.context.uniqueId,
      awaitPromise: true,
    };
    return unwrap<Returned<M>>(await this.tab.send('Runtime.callFunctionOn', params, this.session));
  }

  evaluate(
    expression: string,
    options?: Partial<Protocol.Runtime.EvaluateRequest>,
    ms?: number,
  ): Promise<Protocol.Runtime.EvaluateResponse> {
    return this.tab.send(
      'Runtime.evaluate',
      { expression, uniqueContextId: this.context.uniqueId, ...options },
      this.session,
      ms,
    );
  }

  /** An element's handle in the isolated world. It lasts until the call ends. */
  async handle(id: number): Promise<string> {
    const { result, exceptionDetails } = await this.evaluate(`tabwirePage.element(${id})`, {
      objectGroup: this.tab.objectGroupIn(this.session),
    });
    if (exceptionDetails || !result.objectId) throw new PageGone();
    return result.objectId;
  }

  /** An element's handle in the page's own world. */
  async mainHandle(id: number): Promise<string> {
    const { node } = await this.tab.send('DOM.describeNode', { objectId: await this.handle(id) }, this.session);
    const objectId = this.#main && (await this.#resolve(node.backendNodeId, this.#main));
    if (!objectId) throw new PageGone();
    return objectId;
  }

  /** The element that holds this frame, in the document around it. */
  async owner(): Promise<{ page: Page; id: number } | undefined> {
    if (!this.frame.parent) return undefined;
    const page = await pageOf(this.tab, this.frame.parent);
    this.#ownerId ??= await page.ownerIdOf(this.frame);
    if (this.#ownerId === undefined) throw new PageGone();
    return { page, id: this.#ownerId };
  }

  async ownerIdOf(child: Frame): Promise<number | undefined> {
    const { backendNodeId } = await this.tab.send('DOM.getFrameOwner', { frameId: child.id }, this.session);
    return this.callOnNodes('idOfNode', [backendNodeId]);
  }

  /** The frame inside an element, whether or not the agent may reach it. */
  async frameIn(id: number): Promise<Frame | undefined> {
    const { node } = await this.tab.send('DOM.describeNode', { objectId: await this.handle(id) }, this.session);
    return this.tab.frames.byId(node.frameId);
  }

  async #resolve(backendNodeId: number, { id: executionContextId }: Context): Promise<string | undefined> {
    const params = { backendNodeId, executionContextId, objectGroup: this.tab.objectGroupIn(this.session) };
    return (await this.tab.ask(this.session.send('DOM.resolveNode', params))).object.objectId;
  }
}

const pages = new WeakMap<Context, Promise<Page>>();

/** Only a content script's world opens closed shadow roots. Frames that take none get a plain isolated world. */
async function isolatedWorld(tab: Tab, frame: Frame, main: Context): Promise<Context> {
  if (frame.isolated) {
    // The world of an extension that has been reloaded stays in the page, cut off from its APIs.
    const params = { expression: '!!globalThis.chrome?.runtime?.id', uniqueContextId: frame.isolated.uniqueId };
    if (!(await tab.send('Runtime.evaluate', params, main.session)).result.value) frame.isolated = undefined;
  }
  if (!frame.isolated) {
    const target = { tabId: tab.id, allFrames: !!frame.parent };
    const injected = chrome.scripting.executeScript({ target, func: () => {}, injectImmediately: true }).catch(ignore);
    await tab.askUnless(injected, () => !!frame.isolated, INJECTION_MS);
    // Its answer comes after the event that announces the world.
    if (!frame.isolated) await tab.send('Runtime.getIsolateId', undefined, main.session);
  }
  if (frame.main !== main) throw new PageGone();
  if (frame.isolated) return frame.isolated;
  let made: Context | undefined;
  const stop = tab.connection.on('Runtime.executionContextCreated', ({ context }, session) => {
    if (context.name === 'tabwire' && context.auxData?.frameId === frame.id) made = { ...context, session };
  });
  await tab.send('Page.createIsolatedWorld', { frameId: frame.id, worldName: 'tabwire' }, main.session).finally(stop);
  if (!made || frame.main !== main) throw new PageGone();
  frame.isolated = made;
  return made;
}

async function install(tab: Tab, frame: Frame, main: Context): Promise<Page> {
  const context = await isolatedWorld(tab, frame, main);
  const params = { expression: INSTALL, uniqueContextId: context.uniqueId };
  const { result, exceptionDetails } = await tab.send('Runtime.evaluate', params, context.session);
  if (exceptionDetails)
    throw new TabwireError('Tabwire cannot run in this kind of document. Take a screenshot to see it.');
  return new Page(tab, frame, context, result.value);
}

/** The page's own world in a frame, if the agent may reach it. */
export function mainWorldOf(tab: Tab, frame: Frame): Context {
  if (!reachesFrame(tab.scope, frame)) {
    throw new TabwireError(refusalOf(tab.scope, siteOf(frame)) ?? 'That frame lies inside one that is out of reach.');
  }
  if (!frame.main) throw new PageGone();
  return frame.main;
}

export async function pageOf(tab: Tab, wanted?: Frame): Promise<Page> {
  if (!tab.connection.attached || !tab.frames.top) await tab.resume();
  const frame = wanted ?? tab.top;
  const main = mainWorldOf(tab, frame);
  let page = pages.get(main);
  if (!page) {
    page = install(tab, frame, main);
    pages.set(main, page);
    page.catch(() => pages.delete(main));
  }
  return page;
}

export function reachableFrames(tab: Tab): Frame[] {
  return tab.frames.all.filter((frame) => reachesFrame(tab.scope, frame));
}

/** What `work` gives in a child frame, or undefined if the frame goes away or is too slow. */
export function inChildFrame<T>(tab: Tab, frame: Frame, work: (page: Page) => Promise<T>): Promise<T | undefined> {
  const ownProcess = frame.main?.session !== tab.connection.root;
  return tab.askUnless(
    pageOf(tab, frame).then(work).catch(ignore),
    () => false,
    ownProcess ? CHILD_FRAME_MS : undefined,
  );
}

/** Runs `work` in the top frame and in every other that the agent may reach. */
export async function inEveryFrame<T>(tab: Tab, work: (page: Page) => Promise<T>): Promise<T[]> {
  const children = reachableFrames(tab).filter((frame) => frame.parent);
  const results = await Promise.all([
    pageOf(tab).then(work),
    ...children.map((frame) => inChildFrame(tab, frame, work)),
  ]);
  return results.filter((result) => result !== undefined);
}

/** Whether a frame's element, and those of the frames around it, are visible. */
export async function isFrameShown(page: Page): Promise<boolean> {
  const owner = await page.owner();
  return !owner || ((await owner.page.call('isShown', owner.id)) && isFrameShown(owner.page));
}
