// console_logs and network.
import { delay } from '../../../protocol/async.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { LEVELS } from '../../shared/console-format.ts';
import { settings } from '../../shared/settings.ts';
import { clip, counted, quote } from '../../shared/text.ts';
import { runAction } from '../action/action.ts';
import { unknownRequest } from '../agents/choose-tab.ts';
import type { Handler, TabCall } from '../call.ts';
import { isMessage } from '../journal/console.ts';
import type { Journal } from '../journal/journal.ts';
import { isRecorded } from '../journal/recorder.ts';
import { nextSequence } from '../journal/ring.ts';
import { addressOf } from '../policy.ts';
import { consoleLines, mayRead } from '../reply/console.ts';
import { block } from '../reply/render.ts';
import { requestDetails } from '../reply/request-details.ts';
import { mayList, overtaken, requestLine } from '../reply/requests.ts';
import { stateChanged } from '../signal.ts';
import { inTurn } from '../turns.ts';
import { reloadTab } from './navigate.ts';

const DEFAULT_LIMIT = 50;
const RELOAD_SECONDS = 6;

/** The latest lines that fit. */
function lastFitting(lines: string[], room: number): string[] {
  let used = 0;
  const first = lines.findLastIndex((line) => {
    used += line.length + 4 * line.split('\n').length;
    return used > room;
  });
  return lines.slice(first + 1);
}

function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString('en-GB');
}

function includes(text: string, filter: string | undefined): boolean {
  return !filter || text.toLowerCase().includes(filter.toLowerCase());
}

function whyNoMessages({ tab, info }: TabCall, kept: number, { level, filter }: ToolArgs<'console_logs'>): string {
  const narrowed = [level && `level ${level}`, filter && `filter ${quote(clip(filter, 100))}`]
    .filter(Boolean)
    .join(' and ');
  if (kept > 0) return `none of the ${counted(kept, 'console message')} passes the ${narrowed}`;
  const { clearedAt } = tab.journal.console;
  if (clearedAt) return `no console messages since they were cleared at ${clockTime(clearedAt)}`;
  if (info.discarded) return 'no console messages: the tab is unloaded';
  if (!tab.frames.top) return 'no console messages could be read: the page does not answer';
  const earlier = isRecorded(addressOf(info))
    ? ''
    : ` Pages before it were not kept: ${settings.recorder ? 'this is not a dev host' : 'the recorder is off'}.`;
  return `no console messages: this page has logged none since it loaded.${earlier}`;
}

export const consoleLogs: Handler<'console_logs'> = {
  on: 'journal',
  async run(call, args) {
    const { level = 'debug', limit = DEFAULT_LIMIT, filter } = args;
    const { tab, agent } = call;
    const journal = tab.journal.console;
    const readable = journal.ring.entries.filter((entry) => mayRead(agent.scope, entry));
    const severe = readable.filter(
      (entry) => !isMessage(entry) || LEVELS.indexOf(entry.level) <= LEVELS.indexOf(level),
    );
    // A filter is tested on what would be shown, so that it cannot be used to guess a secret.
    const candidates = filter ? await consoleLines(tab, severe, false) : undefined;
    const passing = severe.filter(
      (entry, index) => !isMessage(entry) || !candidates || includes(call.mask(candidates[index] ?? ''), filter),
    );
    const messages = passing.filter(isMessage);
    const first = messages.length > limit && messages.at(-limit);
    const from = first ? passing.indexOf(first) : 0;
    const lines = lastFitting(await consoleLines(tab, passing.slice(from), false), call.room - 300);
    const omitted = messages.length - passing.slice(passing.length - lines.length).filter(isMessage).length;
    const { dropped } = journal.ring;
    const sections = [
      messages.length === 0 && whyNoMessages(call, readable.filter(isMessage).length, args),
      (messages.length > 0 || !(filter || args.level)) && block('console:', lines),
      omitted > 0 && `… ${counted(omitted, 'earlier message')} not shown; raise limit, or narrow with level or filter`,
      dropped > 0 && `${counted(dropped, 'older message')} dropped: only the last 500 are kept`,
      args.clear && 'cleared',
    ];
    if (args.clear) {
      journal.clear();
      stateChanged.emit();
    }
    return { sections };
  },
};

function recordingNote({ attachedAt, recordedSince }: Journal): string {
  const full = attachedAt ? `recording since ${clockTime(attachedAt)}` : 'not recording';
  return recordedSince && recordedSince < (attachedAt || Date.now())
    ? `${full}; from ${clockTime(recordedSince)} until then, only documents, API calls and failures were kept`
    : full;
}

async function record(call: TabCall, { reload, seconds = RELOAD_SECONDS }: ToolArgs<'network'>): Promise<void> {
  const until = performance.now() + seconds * 1000;
  if (reload) {
    await inTurn(call, async () => {
      await call.tab.ready();
      await runAction({ ...call, batch: undefined }, 'nothing', reloadTab);
    });
  }
  await delay(until - performance.now());
}

export const network: Handler<'network'> = {
  on: 'journal',
  async run(call, args) {
    const { filter, limit = DEFAULT_LIMIT, id } = args;
    const { tab, agent } = call;
    const journal = tab.journal.network;
    const viewer = { scope: agent.scope, pageUrl: addressOf(call.info) };
    if (id) {
      const request = journal.byId(id);
      if (!request || !mayList(agent.scope, request)) throw unknownRequest(id);
      return { sections: await requestDetails(call, request, viewer) };
    }
    const since = args.reload ? nextSequence() : 0;
    if (args.reload || args.seconds) await record(call, args);
    const requests = journal.since(since).filter((request) => mayList(agent.scope, request));
    const races = overtaken(requests);
    const all = requests.map((request) => ({
      request,
      line: `${requestLine(request, viewer, true)} ${races.get(request.id) ?? ''}`.trim(),
    }));
    const passing = all
      .filter(({ request, line }) => !filter || includes(call.mask(`${line} ${request.url}`), filter))
      .map(({ line }) => line);
    const lines = lastFitting(passing.slice(-limit), call.room - 400);
    const none =
      requests.length > 0
        ? `none of the ${counted(requests.length, 'request')} matches the filter`
        : 'no requests since then; to see those of the page load, call with reload: true';
    const { dropped } = journal.requests;
    return {
      sections: [
        recordingNote(tab.journal),
        block('requests:', lines) ?? none,
        passing.length > lines.length &&
          `… ${counted(passing.length - lines.length, 'earlier request')} not shown; raise limit, or narrow with filter`,
        dropped > 0 && `${counted(dropped, 'older request')} dropped: only the last 1000 are kept`,
      ],
    };
  },
};
