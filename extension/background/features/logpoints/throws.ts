// `logpoints` with `errors`: during an agent's actions, notes the variables at each throw, for the errors that are then
// reported. Frameworks catch an error before they report it, so caught ones must pause too.

import browser from 'webextension-polyfill';
import { ignore, within } from '../../../../protocol/async.ts';
import { type Phrase, say } from '../../../shared/phrase.ts';
import type { TabView } from '../../access/tab-view.ts';
import { isSmall } from '../../cdp/debugging.ts';
import { callOn, itself, RemoteArgument } from '../../cdp/page-functions.ts';
import { type Pause, PROBE_SCRIPT } from '../../cdp/pauses.ts';
import type { ReportedError, TabPlugin } from '../../cdp/plugins.ts';
import type { Protocol, Session } from '../../cdp/session.ts';
import type { Tab } from '../../cdp/tab.ts';
import type { Tabs } from '../../cdp/tabs.ts';
import { UserInput } from '../../cdp/user-input.ts';
import { LIBRARY } from '../../model/project-paths.ts';
import { hostnameOf } from '../../model/site-aliases.ts';
import { localsAt } from './locals.ts';
import { framesOfApp, type ReadFrame, readFrames } from './paused-frames.ts';
import type { Unread } from './values.ts';
import { localsPhrase } from './values.ts';

/**
 * The most pauses in one step, so that a loop that throws and catches stays quick. After `all`, only uncaught errors
 * pause.
 */
const PAUSES = { all: 20, uncaught: 4 };
/** Input waits this long for a busy page to let its throws be watched. */
const WATCH_MS = 2000;
const OBJECT_GROUP = 'tabwire throws';
const IGNORED = [LIBRARY.source, '^chrome-extension:', `^(?!${PROBE_SCRIPT})tabwire-`];
/** React calls a component again, and makes it throw, to learn its place for a stack. */
const REACT_STACK_PROBE = /DetermineComponentFrameRoot|describeNativeComponentFrame/;
/** Which of the arguments this is, or was caused by. */
const LEAST_MESSAGE_CHARS = 6;

interface Throw {
  session: Session;
  contextId: number;
  /** The message, and the first frame of the stack. */
  words: string[];
  /** A handle on the thrown object, to recognise it when it is reported. */
  handle: Promise<string | undefined>;
  frames: Promise<ReadFrame[]>;
}

function wordsOf({ description, value }: Protocol.Runtime.RemoteObject): string[] {
  const text = description ?? `${value}`;
  return [
    text
      .split('\n', 1)
      .join()
      .replace(/^\w*Error: /, ''),
    /\n +at .*/.exec(text)?.[0] ?? '',
  ];
}

/** One step's watch on throws. */
interface ThrowWatch {
  pauses: number;
  /** Why the page is not paused, or no longer. */
  heldBack?: Unread;
  isReady?: boolean;
  isDragging?: boolean;
}

export class Throws implements TabPlugin {
  readonly name = 'logpoints at errors';
  /** The agents that have asked for locals, each with a view through which to read scripts and maps. */
  readonly owners = new Map<string, TabView>();
  readonly #tab: Tab;
  /** What we have asked Chrome to pause on. A session stays here until Chrome has confirmed the end of that. */
  readonly #asked = new Map<Session, { state: 'all' | 'uncaught' | 'none' }>();
  #tabs: Tabs | undefined;
  #watch: ThrowWatch | undefined;
  #throws: Throw[] = [];

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.pauses.readThrow = (pause, session) => (this.#asked.has(session) ? this.#read(pause, session) : undefined);
    tab.debugging.hold(() => this.owners.size > 0);
    tab.debugging.started.listen((session) => this.#prepare(session));
    tab.debugging.stopped.listen((session) => this.#asked.delete(session));
    tab.plugins.use(UserInput).noticed.listen(() => this.#change({ heldBack: 'user' }));
    tab.connection.on('Debugger.resumed', async () => {
      if (this.#watch && !this.#watch.heldBack && (await this.#userIsAtWork())) this.#change({ heldBack: 'user' });
    });
    // Chrome cancels a drag whose events reach a paused page.
    tab.connection.on('Input.dragIntercepted', () => this.#change({ isDragging: true }));
  }

  /** Resolves once Chrome has gone through the page's scripts, which takes a while in a large app. */
  async start(view: TabView, tabs: Tabs): Promise<void> {
    this.#tabs = tabs;
    const { debugging, connection } = this.#tab;
    this.owners.set(view.agent.id, view);
    for (const session of debugging.sessions) this.#prepare(session);
    debugging.update();
    await debugging.list(connection.root);
  }

  describe(): Phrase {
    return this.owners.size > 0 && say`logpoints at errors`;
  }

  setUpBy(agentId: string): 'logpoints' | false {
    return this.owners.has(agentId) && 'logpoints';
  }

  async beforeStep(): Promise<void> {
    if (this.owners.size === 0) return;
    const { pauses, connection } = this.#tab;
    const watch: ThrowWatch = { pauses: 0 };
    this.#watch = watch;
    const begin = async () => {
      await this.#askAll();
      if (await this.#userIsAtWork()) watch.heldBack = 'user';
      else if (await pauses.othersPauseOnThrows(connection.root)) watch.heldBack = 'DevTools';
      watch.isReady = true;
      await this.#askAll();
    };
    await within(WATCH_MS, begin());
  }

  afterAction(): void {
    this.#watch = undefined;
    void this.#askAll();
    for (const session of new Set(this.#throws.map((each) => each.session)))
      session.post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
    this.#throws = [];
  }

  end(agentId?: string): undefined {
    if (agentId) this.owners.delete(agentId);
    else this.owners.clear();
    if (this.owners.size === 0) this.afterAction();
    this.#tab.debugging.update();
  }

  explainError(report: ReportedError): (() => Promise<Phrase>) | undefined {
    const [watch, view] = [this.#watch, this.#view];
    const { session, contextId, objects, isUncaught, text } = report;
    const error = objects.find(({ subtype }) => subtype === 'error');
    const throws = this.#throws.filter((each) => each.session === session && each.contextId === contextId);
    if (!watch || !view || (throws.length === 0 && !error)) return undefined;
    const unread = watch.heldBack ?? (watch.pauses >= PAUSES.all ? 'many throws' : undefined);
    const isWhole = this.#state === 'all';
    const finding = sameObject(error ?? (isUncaught ? objects[0] : undefined), throws);
    return async () => {
      const found = (await finding) ?? (isWhole ? sameWords(text, !!error, throws) : undefined);
      const locals = found ? await localsAt(view, await found.frames) : error && unread && { unread };
      return locals && localsPhrase(locals);
    };
  }

  get #view(): TabView | undefined {
    return this.owners.values().next().value;
  }

  async #userIsAtWork(): Promise<boolean> {
    return !!this.#tabs && userIsAtWork(this.#tab, this.#tabs);
  }

  #prepare(session: Session): void {
    if (this.owners.size === 0) return;
    session.post('Debugger.setBlackboxPatterns', { patterns: IGNORED, skipAnonymous: true });
    void this.#ask(session);
  }

  #change(change: Partial<ThrowWatch>): void {
    if (!this.#watch) return;
    Object.assign(this.#watch, change);
    void this.#askAll();
  }

  get #state(): 'all' | 'uncaught' | 'none' {
    const watch = this.#watch;
    if (!watch?.isReady || watch.heldBack || watch.pauses >= PAUSES.all + PAUSES.uncaught) return 'none';
    // A profile would charge each pause to the function that threw.
    return watch.pauses >= PAUSES.all || watch.isDragging || this.#tab.isTraced ? 'uncaught' : 'all';
  }

  #askAll(): Promise<unknown> {
    return Promise.all(this.#tab.debugging.sessions.map((session) => this.#ask(session)));
  }

  async #ask(session: Session): Promise<void> {
    const asked = { state: this.#state };
    if (asked.state === (this.#asked.get(session)?.state ?? 'none')) return;
    this.#asked.set(session, asked);
    await session.send('Debugger.setPauseOnExceptions', asked).catch(ignore);
    if (asked.state === 'none' && this.#asked.get(session) === asked) this.#asked.delete(session);
  }

  async #read({ callFrames, data }: Pause, session: Session): Promise<void> {
    if (this.#watch) this.#watch.pauses++;
    // The other sessions may be busy, and this one must not wait for them.
    const asking = this.#ask(session);
    const { debugging } = this.#tab;
    const ofApp = framesOfApp(callFrames, debugging.scriptsOf(session));
    const script = ofApp[0]?.script;
    if (!script || callFrames.some(({ functionName }) => REACT_STACK_PROBE.test(functionName))) return asking;
    const thrown: Protocol.Runtime.RemoteObject = data;
    const [handle, frames] = [keep(thrown, session), readFrames(ofApp)];
    this.#throws.push({ session, contextId: script.contextId, words: wordsOf(thrown), handle, frames });
    // The script's text is read now: a form whose handler throws is still submitted, and its scripts go with the page.
    await Promise.allSettled([asking, handle, frames, isSmall(script) && debugging.textOf(script)]);
  }
}

async function keep({ objectId }: Protocol.Runtime.RemoteObject, session: Session): Promise<string | undefined> {
  const options = { objectGroup: OBJECT_GROUP, returnByValue: false };
  return objectId && (await callOn({ session, objectId }, itself, [], options).catch(ignore))?.result.objectId;
}

/** Runs in the page: the place of this error among those that were thrown, or else that of its cause. */
function indexAmong(this: object, ...thrown: unknown[]): number {
  for (let index = 0; index < thrown.length; index++) if (thrown[index] === this) return index;
  const cause = Object.getOwnPropertyDescriptor(this, 'cause')?.value;
  for (let index = 0; cause && index < thrown.length; index++) if (thrown[index] === cause) return index;
  return -1;
}

/** The first throw of this very object. Later ones only passed it on. */
async function sameObject(
  object: Protocol.Runtime.RemoteObject | undefined,
  throws: Throw[],
): Promise<Throw | undefined> {
  const [first] = throws;
  if (!first || !object?.objectId || object.subtype === 'proxy') return undefined;
  const handles = await Promise.all(throws.map(({ handle }) => handle));
  const thrown = handles.map((objectId) => (objectId ? new RemoteArgument({ objectId }) : null));
  const asked = callOn({ session: first.session, objectId: object.objectId }, indexAmong, thrown, { silent: true });
  return throws[(await asked.catch(ignore))?.result.value ?? -1];
}

/** For an error that is reported only as text, or as a copy. If several throws have that text, none is certain. */
function sameWords(text: string, hasStack: boolean, throws: Throw[]): Throw | undefined {
  const fitting = throws.filter(
    ({ words: [message = '', frame = ''] }) =>
      message.length >= LEAST_MESSAGE_CHARS && text.includes(message) && (!hasStack || text.includes(frame)),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}

// A pause also holds up the tabs that opened this one or were opened by it, and Chrome drops the user's input there.

/** As long as Chrome itself counts a page as in use after a key or click. */
const ACTIVE_MS = 5000;
const ANSWER_MS = 300;

/** Hosts of one site end in the same two labels. That also joins some other sites, which only means fewer pauses. */
const siteAt = (address = ''): string => hostnameOf(address).split('.').slice(-2).join('.');

async function isInUse(tabId: number, tabs: Tabs): Promise<boolean> {
  const plugins = tabs.existing(tabId)?.plugins;
  // In a driven tab, Chrome would take an agent's input for the user's, so Tabwire's own record is used.
  if (plugins?.has(UserInput)) return performance.now() - plugins.use(UserInput).lastAt < ACTIVE_MS;
  const func = () => navigator.userActivation.isActive;
  const asking = browser.scripting.executeScript({ target: { tabId }, func, injectImmediately: true }).catch(ignore);
  return (await within(ANSWER_MS, asking))?.[0]?.result === true;
}

/**
 * Whether the user has just typed or clicked in this tab, or in one that may pause with it.
 * Chrome does not say which tabs those are, but they share its site, and only a window's front tab takes input.
 */
async function userIsAtWork(tab: Tab, tabs: Tabs): Promise<boolean> {
  const sites = new Set(tab.frames.all.map(({ url }) => siteAt(url)));
  const inFront = await browser.tabs.query({ active: true });
  const ids = new Set([
    tab.id,
    ...inFront.flatMap(({ id, url }) => (id !== undefined && sites.has(siteAt(url)) ? id : [])),
  ]);
  return (await Promise.all([...ids].map((id) => isInUse(id, tabs)))).includes(true);
}
