// While an agent acts on a local page, notes the variables at each throw, for the errors that are then reported.
// Frameworks catch an error before they report it, so caught ones must pause too, and those are rationed.
import { ignore } from '../../../protocol/async.ts';
import type { TabFeature } from '../cdp/features.ts';
import { type Pause, PROBE_SCRIPT } from '../cdp/pauses.ts';
import { isSmall } from '../cdp/scripts.ts';
import type { Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import { UserInput } from '../cdp/user-input.ts';
import { LIBRARY } from '../model/project-paths.ts';
import type { Unread } from '../model/values.ts';
import { DebuggedPages } from './debugged-pages.ts';
import { framesOfApp, type ReadFrame, readFrames } from './paused-frames.ts';

/** Pauses that may be spent. An app that always throws and catches pays only for those that each action adds. */
const PAUSES = { most: 12, eachAction: 3, afterMiss: 40, uncaught: 4 };
const OBJECT_GROUP = 'tabwire throws';
const IGNORED = [LIBRARY.source, '^chrome-extension:', `^(?!${PROBE_SCRIPT})tabwire-`];
/** React calls a component again to learn its place. */
const REHEARSAL = /DetermineComponentFrameRoot|describeNativeComponentFrame/;
/** Which of the arguments this is, or was caused by. */
const INDEX_AMONG = `function (...thrown) {
  for (let index = 0; index < thrown.length; index++) if (thrown[index] === this) return index;
  const cause = Object.getOwnPropertyDescriptor(this, 'cause')?.value;
  for (let index = 0; cause && index < thrown.length; index++) if (thrown[index] === cause) return index;
}`;
const LEAST_MESSAGE_CHARS = 6;

export type ThrowSite = ReadFrame[] | Unread;

interface Throw {
  session: Session;
  contextId: number;
  /** The message, and the first frame of the stack. */
  words: string[];
  /** Keeps the thrown object, to know it again. */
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

export class Throws implements TabFeature {
  readonly name = 'throws';
  readonly #tab: Tab;
  readonly #pages: DebuggedPages;
  /** What we have asked Chrome to pause on. A session stays here until Chrome has confirmed the end of that. */
  readonly #asked = new Map<Session, { state: 'all' | 'uncaught' | 'none' }>();
  /** An action has been performed since the tab was last released. */
  #isInUse = false;
  /** Stands for one stretch of watching. */
  #watch: { ready?: Promise<void>; isOn?: boolean; uncaughtOnly?: boolean } | undefined;
  #throws: Throw[] = [];
  #spare = PAUSES.most;
  /** What the next action gets at least, since this one has had an error to explain. */
  #earned = 0;
  #isLeftToDevTools = false;
  /** What the agent has asked for last, and what it had asked for when an error in a large app got no locals. */
  #request = '';
  #missedIn: string | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
    this.#pages = new DebuggedPages(tab);
    tab.pauses.readThrow = (pause, session) => (this.#asked.has(session) ? this.#read(pause, session) : undefined);
    const covers = (session: Session) => this.#isInUse && this.#pages.covers(session);
    tab.debugging.hold(covers);
    tab.debugging.started.listen((session) => {
      if (!covers(session)) return;
      session.post('Debugger.setBlackboxPatterns', { patterns: IGNORED, skipAnonymous: true });
      if (this.#watch?.isOn) void this.#ask(session);
    });
    tab.debugging.stopped.listen((session) => this.#asked.delete(session));
    // Chrome would drop the user's keys during a pause.
    tab.features.use(UserInput).noticed.listen(() => this.stop());
    // Chrome cancels a drag whose events reach a paused page.
    tab.connection.on('Input.dragIntercepted', () => this.watchUncaughtOnly());
  }

  /** Call before an action's input. `destination` is where it will take the tab. */
  watch(destination?: string): Promise<void> {
    this.#pages.expect(destination);
    this.#watch ??= {};
    const watch = this.#watch;
    watch.ready ??= this.#begin(watch);
    return watch.ready;
  }

  /** Debugging a large app costs a second, so it begins only when the agent repeats the very action that threw. */
  noteRequest(request: string): void {
    if (request === this.#missedIn && this.#pages.isLarge) this.#pages.want();
    this.#request = request;
  }

  /** Each step of a batch gets its share of pauses. */
  beginStep({ hasDevServer }: { hasDevServer: boolean }): void {
    if (hasDevServer) this.#pages.want();
    const added = Math.min(PAUSES.most, Math.max(0, this.#spare) + PAUSES.eachAction);
    this.#spare = Math.max(added, this.#earned);
    this.#earned = 0;
    void this.#askAll();
  }

  /** Until `stop`. */
  watchUncaughtOnly(): void {
    this.#watch ??= {};
    this.#watch.uncaughtOnly = true;
    void this.#askAll();
  }

  stop(): void {
    this.#watch = undefined;
    void this.#askAll();
    for (const session of new Set(this.#throws.map((each) => each.session)))
      session.post('Runtime.releaseObjectGroup', { objectGroup: OBJECT_GROUP });
    this.#throws = [];
  }

  end(agentId?: string): undefined {
    if (agentId) return;
    this.stop();
    this.#isInUse = false;
  }

  /** Where the error that a message reports was thrown. Call it as the message comes. */
  siteOf(
    report: { text: string; objects: Protocol.Runtime.RemoteObject[]; isUncaught: boolean },
    session: Session,
    contextId: number | undefined,
  ): Promise<ThrowSite | undefined> | undefined {
    if (!this.#watch) return undefined;
    const error = report.objects.find(({ subtype }) => subtype === 'error');
    const throws = this.#throws.filter((each) => each.session === session && each.contextId === contextId);
    const isWhole = this.#stateOf(session) === 'all';
    const find = async () => {
      const object = error ?? (report.isUncaught ? report.objects[0] : undefined);
      const found =
        (await sameObject(object, throws)) ?? (isWhole ? sameWords(report.text, !!error, throws) : undefined);
      if (found) this.#earned ||= PAUSES.most;
      return found?.frames ?? (error && this.#whyUnread(session, report.isUncaught));
    };
    return throws.length > 0 || error ? find() : undefined;
  }

  #whyUnread(session: Session, isUncaught: boolean): Unread | undefined {
    if (this.#pages.isLarge) {
      // Such apps log errors in their ordinary course, and many raise one as they load.
      if (!isUncaught || this.#pages.isLoading) return undefined;
      this.#missedIn = this.#request;
      return 'large app';
    }
    if (!this.#pages.covers(session)) return undefined;
    if (this.#isLeftToDevTools) return 'DevTools';
    if (this.#spare > 0) return undefined;
    this.#earned = PAUSES.afterMiss;
    return 'many throws';
  }

  async #begin(watch: { isOn?: boolean }): Promise<void> {
    const { connection, debugging, pauses } = this.#tab;
    if (!this.#isInUse) {
      await this.#pages.weigh();
      this.#isInUse = true;
      debugging.update();
    }
    const { root } = connection;
    this.#isLeftToDevTools = this.#pages.covers(root) && (await pauses.othersPauseOnThrows(root));
    watch.isOn = !this.#isLeftToDevTools;
    void this.#askAll();
  }

  #stateOf(session: Session): 'all' | 'uncaught' | 'none' {
    if (!this.#watch?.isOn || !this.#pages.covers(session) || this.#spare <= -PAUSES.uncaught) return 'none';
    return this.#spare > 0 && !this.#watch.uncaughtOnly ? 'all' : 'uncaught';
  }

  #askAll(): Promise<unknown> {
    return Promise.all(this.#tab.debugging.sessions.map((session) => this.#ask(session)));
  }

  async #ask(session: Session): Promise<void> {
    const asked = { state: this.#stateOf(session) };
    if (asked.state === (this.#asked.get(session)?.state ?? 'none')) return;
    this.#asked.set(session, asked);
    await session.send('Debugger.setPauseOnExceptions', asked).catch(ignore);
    if (asked.state === 'none' && this.#asked.get(session) === asked) this.#asked.delete(session);
  }

  async #read({ callFrames, data }: Pause, session: Session): Promise<void> {
    this.#spare--;
    // The other sessions may be busy, and this one must not wait for them.
    const asking = this.#ask(session);
    const { debugging } = this.#tab;
    const ofApp = framesOfApp(callFrames, debugging.scriptsOf(session));
    const script = ofApp[0]?.script;
    if (!script || callFrames.some(({ functionName }) => REHEARSAL.test(functionName))) return asking;
    const thrown: Protocol.Runtime.RemoteObject = data;
    const [handle, frames] = [keep(thrown, session), readFrames(ofApp)];
    this.#throws.push({ session, contextId: script.contextId, words: wordsOf(thrown), handle, frames });
    // A form whose handler throws is submitted, and its scripts go with the page.
    await Promise.allSettled([asking, handle, frames, isSmall(script) && debugging.textOf(script)]);
  }
}

async function keep({ objectId }: Protocol.Runtime.RemoteObject, session: Session): Promise<string | undefined> {
  const params = { objectId, functionDeclaration: 'function () { return this }', objectGroup: OBJECT_GROUP };
  return objectId && (await session.send('Runtime.callFunctionOn', params).catch(ignore))?.result.objectId;
}

/** The first throw of this very object. Later ones only passed it on. */
async function sameObject(
  object: Protocol.Runtime.RemoteObject | undefined,
  throws: Throw[],
): Promise<Throw | undefined> {
  const [first] = throws;
  if (!first || !object?.objectId || object.subtype === 'proxy') return undefined;
  const handles = await Promise.all(throws.map(({ handle }) => handle));
  const params = {
    objectId: object.objectId,
    functionDeclaration: INDEX_AMONG,
    arguments: handles.map((objectId) => (objectId ? { objectId } : { value: null })),
    silent: true,
  };
  return throws[(await first.session.send('Runtime.callFunctionOn', params).catch(ignore))?.result.value];
}

/** For a report that has only the words of an error, or a copy of it. With several such throws, none is certain. */
function sameWords(text: string, hasStack: boolean, throws: Throw[]): Throw | undefined {
  const fitting = throws.filter(
    ({ words: [message = '', frame = ''] }) =>
      message.length >= LEAST_MESSAGE_CHARS && text.includes(message) && (!hasStack || text.includes(frame)),
  );
  return fitting.length === 1 ? fitting[0] : undefined;
}
