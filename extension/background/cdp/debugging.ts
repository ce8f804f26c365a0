// The one owner of the Debugger domain, and of the scripts that it reports. The domain slows a page a little, so it is
// on only while something holds it.
import { ignore } from '../../../protocol/async.ts';
import { MAX_SOURCE_MAP_BYTES } from '../../../protocol/limits.ts';
import { PageGone } from '../model/errors.ts';
import { Signal } from '../model/signal.ts';
import { isExtensionScript } from '../model/stack.ts';
import type { Connection } from './connection.ts';
import { expression, handleOn } from './page-functions.ts';
import type { EventOf, Session } from './session.ts';

const MAX_SCRIPTS = 10_000;
/** Inline maps are the bulk of a dev server's scripts, and each hot update brings more. */
const MAX_MAP_CHARS = 3 * MAX_SOURCE_MAP_BYTES;

export interface ParsedScript {
  session: Session;
  scriptId: string;
  length?: number;
  url: string;
  /** Of its text. */
  hash: string;
  /** Of its source map. Empty if it has none. */
  mapUrl: string;
  contextId: number;
  /** Where it starts in its file. That is not at 0 for an inline script. */
  start: { line: number; column: number };
}

export const isSmall = ({ length = 0 }: ParsedScript): boolean => length < 200_000;

/** The scripts of one session that have an address. */
export class ParsedScripts {
  readonly #byId = new Map<string, ParsedScript>();
  #mapChars = 0;

  get all(): ParsedScript[] {
    return [...this.#byId.values()];
  }

  byId(id: string): ParsedScript | undefined {
    return this.#byId.get(id);
  }

  add(event: EventOf<'Debugger.scriptParsed'>, session: Session): ParsedScript | undefined {
    const { scriptId, length, url, hash, sourceMapURL: mapUrl = '', executionContextId: contextId } = event;
    if (!url || isExtensionScript(url)) return undefined;
    const start = { line: event.startLine, column: event.startColumn };
    const script = { session, scriptId, length, url, hash, mapUrl, contextId, start };
    this.#remove(scriptId);
    this.#byId.set(scriptId, script);
    this.#mapChars += mapUrl.length;
    for (const oldest of this.#byId.keys()) {
      if (this.#byId.size <= MAX_SCRIPTS && this.#mapChars <= MAX_MAP_CHARS) break;
      this.#remove(oldest);
    }
    return script;
  }

  /** Forgets the scripts of one document, or all. */
  forget(contextId?: number): void {
    for (const script of this.#byId.values())
      if (contextId === undefined || script.contextId === contextId) this.#remove(script.scriptId);
  }

  #remove(id: string): void {
    this.#mapChars -= this.#byId.get(id)?.mapUrl.length ?? 0;
    this.#byId.delete(id);
  }
}

interface EnabledDomain {
  scripts: ParsedScripts;
  /** Resolves once Chrome has listed the scripts that were there. */
  listed: Promise<unknown>;
}

export class Debugging {
  /** The domain has been switched on, with none of the settings and breakpoints that it had before. */
  readonly started = new Signal<[Session]>();
  /** Chrome has confirmed that it is on. A command about breakpoints that is sent sooner would overtake `enable`. */
  readonly ready = new Signal<[Session]>();
  readonly stopped = new Signal<[Session]>();
  readonly parsed = new Signal<[ParsedScript]>();
  readonly #connection: Connection;
  readonly #enabled = new Map<Session, EnabledDomain>();
  readonly #texts = new WeakMap<ParsedScript, Promise<string>>();
  readonly #holds = new Set<(session: Session) => boolean>();

  constructor(connection: Connection) {
    this.#connection = connection;
    connection.sessionStarted.listen(() => this.update());
    connection.sessionEnded.listen((session) => {
      if (this.#enabled.delete(session)) this.stopped.emit(session);
    });
    connection.on('Runtime.executionContextsCleared', (_, session) => this.scriptsOf(session)?.forget());
    connection.on('Runtime.executionContextDestroyed', ({ executionContextId }, session) =>
      this.scriptsOf(session)?.forget(executionContextId),
    );
    connection.on('Debugger.scriptParsed', (event, session) => {
      const script = this.scriptsOf(session)?.add(event, session);
      if (script) this.parsed.emit(script);
    });
  }

  /** The sessions in which the domain is on. */
  get sessions(): Session[] {
    return [...this.#enabled.keys()];
  }

  scriptsOf(session: Session): ParsedScripts | undefined {
    return this.#enabled.get(session)?.scripts;
  }

  /** Keeps the domain on in the sessions that `covers` picks. Returns the function that ends the hold. */
  hold(covers: (session: Session) => boolean): () => void {
    this.#holds.add(covers);
    this.update();
    return () => {
      this.#holds.delete(covers);
      this.update();
    };
  }

  /** Call when a hold may cover other sessions than it did. */
  update(): void {
    for (const session of this.#connection.sessions) {
      const isHeld = this.#holds.values().some((covers) => covers(session));
      if (isHeld && !this.#enabled.has(session)) this.#enable(session);
      else if (!isHeld && this.#enabled.has(session)) void this.#disable(session);
    }
  }

  /** The session's scripts, oldest first. */
  list(session: Session): Promise<ParsedScript[]> {
    return this.#whileOn(session, async (enabled) => enabled?.scripts.all ?? []);
  }

  /** The text that the page is running, which may be older than what the server has now. */
  textOf(script: ParsedScript): Promise<string> {
    const { session, scriptId, hash } = script;
    const text =
      this.#texts.get(script) ??
      this.#whileOn(session, async (enabled) => {
        // After a navigation to another process, the same id may belong to another script.
        if (enabled?.scripts.byId(scriptId)?.hash !== hash) throw new PageGone();
        return (await session.send('Debugger.getScriptSource', { scriptId })).scriptSource;
      });
    if (isSmall(script)) this.#texts.set(script, text);
    return text;
  }

  /**
   * Makes V8 drop its optimised code, by setting a breakpoint in a built-in. The profiler cannot see into a loop
   * that was optimised before it started, and charges that to the caller.
   */
  dropOptimisedCode(session: Session): Promise<void> {
    return this.#whileOn(session, async () => {
      const { objectId = '' } = (
        await handleOn(
          session,
          expression(() => Math.fround),
        )
      ).result;
      const set = await session.send('Debugger.setBreakpointOnFunctionCall', { objectId, condition: 'false' });
      session.post('Runtime.releaseObject', { objectId });
      await session.send('Debugger.removeBreakpoint', set);
    });
  }

  /** Switches the domain off and on. Chrome then ends a pause, unless another debugger is part of it. */
  async restart(session: Session): Promise<void> {
    await this.#disable(session);
    this.update();
    await this.#enabled.get(session)?.listed;
  }

  async #whileOn<T>(session: Session, work: (enabled: EnabledDomain | undefined) => Promise<T>): Promise<T> {
    const release = this.hold((other) => other === session);
    const enabled = this.#enabled.get(session);
    await enabled?.listed;
    return work(enabled).finally(release);
  }

  #enable(session: Session): void {
    const listed = session.send('Debugger.enable', { maxScriptsCacheSize: 0 }).catch(ignore);
    this.#enabled.set(session, { scripts: new ParsedScripts(), listed });
    this.started.emit(session);
    void listed.then(() => this.#enabled.get(session)?.listed === listed && this.ready.emit(session));
  }

  #disable(session: Session): Promise<unknown> {
    this.#enabled.delete(session);
    this.stopped.emit(session);
    return session.send('Debugger.disable').catch(ignore);
  }
}
