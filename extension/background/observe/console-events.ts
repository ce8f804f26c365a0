// Fills the console journal from the debugger, which on attaching also replays the current document's messages.
import { type ConsoleArgument, formatMessage, levelOf } from '../../shared/console-format.ts';
import { PARTIAL_CALLER, RECORDER_SCRIPT_URL } from '../../shared/recorder-notes.ts';
import { type Frame, type Frames, siteOf } from '../cdp/frames.ts';
import type { Protocol, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import type { Signal } from '../model/signal.ts';
import { positionsOf, type ScriptPosition } from '../model/stack.ts';
import { bounded, type NewEntry } from './console-journal.ts';
import type { Journal } from './journal.ts';
import { expanded, isPartial, preview } from './remote-objects.ts';
import type { Replay } from './replay-matcher.ts';

/** Objects are read at once, before they change or their page goes. In a flood, the rest wait until they are shown. */
const EAGER_EXPANSIONS = 20;
/** In a flood, logged objects are released after this many messages. */
const RELEASE_EVERY = 2000;
const SILENT_CALLS = new Set(['endGroup', 'clear', 'profile', 'profileEnd']);

type LoggedObjects = Protocol.Runtime.RemoteObject[];
type WriteText = (args: ConsoleArgument[]) => string;

/** The site that a message or a request comes from, followed by the top frame's. */
export function sourceOf(frames: Frames, session: Session, frame?: Frame): Pick<NewEntry, 'sites' | 'from'> {
  const top = frames.top ? siteOf(frames.top) : '';
  const sender = frame ?? frames.all.find(({ main }) => main?.session === session);
  const site = sender ? siteOf(sender) : session.url.replace(/^blob:/, '').replace(/^data:.*/, '') || top;
  const from = session.kind === 'worker' ? 'worker' : sender?.parent && 'frame';
  return { sites: [site, top], from };
}

/** The words before the thrown value, such as "Uncaught". If Chrome gives no value, its whole text. */
export function uncaughtPrefix({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception ? `${/^Uncaught(?: \(in promise\))?/.exec(text)?.[0] ?? 'Uncaught'} ` : text;
}

export function uncaughtStack({
  stackTrace,
  url,
  lineNumber,
  columnNumber,
}: Protocol.Runtime.ExceptionDetails): ScriptPosition[] {
  return stackTrace ? positionsOf(stackTrace) : url ? [{ url, line: lineNumber, column: columnNumber }] : [];
}

export function followConsole({ connection, frames, plugins }: Tab, journal: Journal, uiChanged: Signal): void {
  let [expanding, logged] = [0, 0];
  let issues = new Set<string>();

  const sourceIn = (session: Session, frame?: Frame) => sourceOf(frames, session, frame);

  /** Returns whether the entry was kept. One from before the last detach is a replay of what the journal has. */
  const add = (entry: NewEntry): boolean => {
    if (entry.time <= journal.detachedAt) return false;
    journal.console.add(entry, entry.time < journal.attachedAt);
    uiChanged.emit();
    return true;
  };

  /** Lets the entry replace its previews by the whole objects. If those have gone, it keeps its text. */
  const makeExpandable = (entry: NewEntry, objects: LoggedObjects, session: Session, write: WriteText) => {
    let reading: Promise<void> | undefined;
    const read = async () => {
      expanding++;
      const args = await Promise.all(objects.map((object) => expanded(object, session)));
      if (args.every((each) => each !== undefined)) entry.text = bounded(write(args));
      entry.expand = undefined;
      expanding--;
    };
    entry.expand = () => (reading ??= read());
  };
  const expandEarly = (entry: NewEntry) => {
    if (expanding < EAGER_EXPANSIONS) void entry.expand?.();
  };

  const addWithObjects = (
    entry: Omit<NewEntry, 'text'>,
    objects: LoggedObjects,
    session: Session,
    write: WriteText,
    contextId?: number,
  ) => {
    const full: NewEntry = { ...entry, text: write(objects.map(preview)) };
    if (entry.level === 'error' || entry.level === 'warning') {
      const report = { text: full.text, objects, isUncaught: entry.kind === 'uncaught', session, contextId };
      full.readNote = plugins.running.find((plugin) => plugin.explainError)?.explainError?.(report);
    }
    if (objects.some(isPartial)) makeExpandable(full, objects, session, write);
    if (add(full)) expandEarly(full);
  };

  /** For the recorder's copy of a message: reads what that had to leave out from the replay's objects. */
  const completing =
    (objects: LoggedObjects, session: Session, write: WriteText): Replay['complete'] =>
    (entry) => {
      makeExpandable(entry, objects, session, write);
      expandEarly(entry);
    };

  connection.sessionStarted.listen((session) => {
    if (session === connection.root) journal.attachedAt = Math.max(Date.now(), journal.detachedAt + 1);
    if (session.kind === 'worker') return;
    session.post('Log.enable');
    session.post('Audits.enable');
  });
  connection.sessionEnded.listen((session) => {
    if (session !== connection.root) return;
    journal.detachedAt = Math.max(Date.now(), journal.attachedAt);
    journal.replays.forgetReplays();
  });

  connection.on('Page.frameNavigated', ({ frame }) => {
    if (frame.parentId || !frames.top) return;
    issues = new Set();
    const { url } = frames.top;
    add({ kind: 'navigation', level: 'info', time: Date.now(), text: url, stack: [], sites: [url] });
  });

  connection.on('Runtime.consoleAPICalled', ({ type, args, timestamp, stackTrace, executionContextId }, session) => {
    const frame = frames.byContext(session, executionContextId);
    // Other extensions' content scripts log into the same console.
    if (SILENT_CALLS.has(type) || (session.kind !== 'worker' && !frame && executionContextId)) return;
    const write: WriteText = (texts) => formatMessage(type, texts);
    const caller = stackTrace?.callFrames[0];
    const recorded =
      caller?.url === RECORDER_SCRIPT_URL && timestamp >= (journal.recordedSince ?? Number.POSITIVE_INFINITY);
    // The recorder's copy is better than a replay: it has the values as they were when logged, and the whole stack.
    if (recorded && timestamp < journal.attachedAt) {
      const replay = { kind: 'console', level: levelOf(type), time: timestamp } as const;
      if (caller.functionName === PARTIAL_CALLER && timestamp > journal.detachedAt)
        journal.replays.replayed({ ...replay, complete: completing(args, session, write) }, 'wait');
      return;
    }
    // The page keeps every logged object alive for the debugger until it is told otherwise.
    if (++logged % RELEASE_EVERY === 0 && expanding >= EAGER_EXPANSIONS)
      session.post('Runtime.releaseObjectGroup', { objectGroup: 'console' });
    const entry = {
      kind: 'console',
      level: levelOf(type),
      time: timestamp,
      stack: positionsOf(stackTrace),
      ...sourceIn(session, frame),
    } as const;
    addWithObjects(entry, args, session, write, executionContextId);
  });

  connection.on('Runtime.exceptionThrown', ({ timestamp, exceptionDetails: details }, session) => {
    const { exception, text, url = '' } = details;
    if (url.startsWith('chrome-extension:')) return;
    const objects = exception ? [exception] : [];
    const write: WriteText = ([thrown]) => uncaughtPrefix(details) + (thrown?.text ?? '');
    const isSameMoment = (other: NewEntry) =>
      other.kind === 'uncaught' && Math.abs(other.time - timestamp) < 1000 && other.time < journal.attachedAt;
    // A replayed error is added only if the recorder has no copy of it.
    if (timestamp < journal.attachedAt && timestamp >= (journal.recordedSince ?? Number.POSITIVE_INFINITY)) {
      const replay = { kind: 'uncaught', level: 'error', time: timestamp } as const;
      const headline = (exception ? preview(exception).text : text).split('\n')[0]?.slice(0, 200) ?? '';
      const sameFault = (other: NewEntry) =>
        exception?.subtype !== 'error'
          ? isSameMoment(other)
          : other.kind === 'uncaught' && other.text.includes(headline);
      const same = journal.console.ring.entries.filter(sameFault);
      if (same.some(({ partial }) => !partial)) return;
      if (journal.replays.replayed({ ...replay, complete: completing(objects, session, write) }, 'drop')) return;
      if (same.length > 0) return;
    }
    const stack = uncaughtStack(details);
    const source = sourceIn(session, frames.byContext(session, details.executionContextId));
    const entry = { kind: 'uncaught', level: 'error', time: timestamp, stack, ...source } as const;
    addWithObjects(entry, objects, session, write, details.executionContextId);
  });

  connection.on(
    'Log.entryAdded',
    ({ entry: { source, level, text, timestamp, url = '', lineNumber, stackTrace } }, session) => {
      // A worker's messages also come through its own session.
      if (source === 'worker' || journal.network.mentionsExtensionRequest(`${url} ${text}`)) return;
      const isRequest = source === 'network' && text.startsWith('Failed to load resource');
      const stack = stackTrace
        ? positionsOf(stackTrace)
        : url && lineNumber
          ? [{ url, line: lineNumber, column: 0 }]
          : [];
      const kind = isRequest ? 'request' : 'browser';
      add({
        kind,
        level: levelOf(level),
        time: timestamp,
        text,
        about: url || undefined,
        stack,
        ...sourceIn(session),
      });
    },
  );

  // Of Chrome's issues only rejected cookies are needed. CORS, CSP and mixed content come as log entries too.
  connection.on('Audits.issueAdded', ({ issue }, session) => {
    const details = issue.details.cookieIssueDetails;
    if (details?.operation !== 'SetCookie' || details.cookieExclusionReasons.length === 0) return;
    const name = details.cookie?.name ?? details.rawCookieLine?.split('=')[0] ?? '';
    const rejectedCookie = { name, reasons: details.cookieExclusionReasons };
    const key = JSON.stringify(rejectedCookie);
    if (issues.has(key) || issues.size > 200) return;
    issues.add(key);
    add({
      kind: details.request ? 'request' : 'browser',
      level: 'warning',
      time: Date.now(),
      text: name,
      rejectedCookie,
      about: details.cookieUrl,
      stack: [],
      ...sourceIn(session),
    });
  });
}
