// The errors and warnings of the workers that a tab shares with others of its site.
import { formatMessage, levelOf } from '../../shared/console-format.ts';
import type { EventOf, Session } from '../cdp/session.ts';
import type { Tab } from '../cdp/tab.ts';
import type { ConsoleMessage } from '../model/console.ts';
import type { Signal } from '../model/signal.ts';
import { positionsOf } from '../model/stack.ts';
import { originOf } from '../model/tab-info.ts';
import { uncaughtPrefix, uncaughtStack } from './console-events.ts';
import type { Journal } from './journal.ts';
import { preview } from './remote-objects.ts';

type Logged = Pick<ConsoleMessage, 'kind' | 'level' | 'time' | 'text' | 'stack'>;

function loggedIn(name: string, event: unknown): Logged | undefined {
  if (name === 'Runtime.consoleAPICalled') {
    const { type, args, timestamp: time, stackTrace } = event as EventOf<typeof name>;
    const text = formatMessage(type, args.map(preview));
    return { kind: 'console', level: levelOf(type), time, text, stack: positionsOf(stackTrace) };
  }
  if (name !== 'Runtime.exceptionThrown') return undefined;
  const { timestamp: time, exceptionDetails: details } = event as EventOf<typeof name>;
  const text = uncaughtPrefix(details) + (details.exception ? preview(details.exception).text : '');
  return { kind: 'uncaught', level: 'error', time, text, stack: uncaughtStack(details) };
}

export function followWorkerErrors(
  { connection, frames, sharedWorkerEvent }: Tab,
  journal: Journal,
  uiChanged: Signal,
): void {
  /** By worker. Each time that the debugger attaches, Chrome replays all that the worker has ever logged. */
  const lastHeard = new Map<string, { time: number; session: Session }>();
  const hear = (from: ConsoleMessage['from']) => (name: string, event: unknown, session: Session) => {
    const logged = loggedIn(name, event);
    // Its plain logs are mostly about the user's other tabs, and Workbox writes several for each request.
    if (!logged || !frames.top || (logged.level !== 'error' && logged.level !== 'warning')) return;
    const last = lastHeard.get(session.url);
    if (logged.time < journal.console.page.since || (last && last.session !== session && logged.time <= last.time))
      return;
    lastHeard.set(session.url, { time: logged.time, session });
    journal.console.add({ ...logged, from, sites: [originOf(session.url), frames.top.url] });
    uiChanged.emit();
  };
  connection.serviceWorkers.started.listen((session) => session.post('Runtime.enable'));
  connection.serviceWorkers.event.listen(hear('service worker'));
  sharedWorkerEvent.listen(hear('shared worker'));
}
