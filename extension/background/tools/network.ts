import { abortable, delay } from '../../../protocol/async.ts';
import { LISTED_ENTRIES, NETWORK_ENTRIES, RELOAD_SECONDS } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { address, block, count, type Phrase, say } from '../../shared/phrase.ts';
import type { TabView } from '../access/tab-view.ts';
import { unknownRequest } from '../model/errors.ts';
import { markOvertaken } from '../model/request.ts';
import { isFailure, type Result } from '../model/result.ts';
import { addressOf } from '../model/tab-info.ts';
import { locator } from '../page/sources/places.ts';
import { requestDetails } from '../render/request-details.ts';
import { requestLine } from '../render/requests.ts';
import { lastFitting } from '../render/write.ts';
import { clockTime, NOTES_CHARS, passesFilter } from './listing.ts';
import { reloadTab } from './navigate.ts';
import type { TabCall, Tool } from './tool.ts';

function extentNote({ journal }: TabView): Phrase {
  const { attachedAt, recordedSince } = journal.extent;
  const full = attachedAt ? say`recording since ${clockTime(attachedAt)}` : say`not recording`;
  return recordedSince && recordedSince < (attachedAt || Date.now())
    ? say`${full}; from ${clockTime(recordedSince)} until then, only documents, API calls and failures were kept`
    : full;
}

async function details(view: TabView, id: string): Promise<Phrase[]> {
  const request = view.journal.request(id);
  if (!request) throw unknownRequest(id);
  const [contents, locate] = await Promise.all([view.journal.contents(id), locator(view, request.initiator)]);
  return requestDetails(request, contents, request.initiator.map(locate));
}

/** Gives the reload's own result if a dialog or a fault has stopped it. */
async function watch(tab: TabCall, { reload, seconds = RELOAD_SECONDS }: ToolArgs<'network'>): Promise<Result | false> {
  const until = performance.now() + seconds * 1000;
  if (reload) {
    await tab.takeTurn();
    await tab.pages.ready();
    const result = await tab.act('nothing', reloadTab);
    if (tab.view.dialog || isFailure(result)) return result;
    tab.endTurn();
  }
  await abortable(delay(until - performance.now()), tab.view.signal);
  return false;
}

async function read(tab: TabCall, args: ToolArgs<'network'>): Promise<Result> {
  const { filter, limit = LISTED_ENTRIES, id } = args;
  const { view, call } = tab;
  if (id) return { sections: await details(view, id) };
  const since = args.reload ? view.journal.mark() : 0;
  const stopped = (args.reload || args.seconds) && (await watch(tab, args));
  if (stopped) return stopped;
  await view.journal.untilRead(since);
  // The dev server's own are listed only where a filter asks for them.
  const requests = markOvertaken(view.journal.requests(since).filter(({ fromDevServer }) => filter || !fromDevServer));
  const passing = requests.flatMap((request) => {
    const line = requestLine(request, addressOf(view.info), true);
    return !filter || passesFilter(say`${line} ${address(request.url)}`, filter, call.mask) ? [line] : [];
  });
  const lines = lastFitting(passing.slice(-limit), call.budget - NOTES_CHARS);
  const none =
    requests.length > 0
      ? say`none of the ${count(requests.length, 'request')} matches the filter`
      : say`no requests since then; to see those of the page load, call with reload: true`;
  const [omitted, dropped] = [passing.length - lines.length, view.journal.extent.dropped.requests];
  return {
    sections: [
      extentNote(view),
      view.hasFramesAside &&
        say`recording stops between calls: another extension has a frame here, and Chrome allows no debugger beside it`,
      block(say`requests:`, lines) ?? none,
      omitted > 0 && say`… ${count(omitted, 'earlier request')} not shown; raise limit, or narrow with filter`,
      dropped > 0 && say`${count(dropped, 'older request')} dropped: only the last ${NETWORK_ENTRIES} are kept`,
    ],
  };
}

export const network: Tool<'network'> = {
  doing: 'reading requests',
  needs: 'journal',
  requestId: ({ id }) => id,
  run: (tab, args) => tab.view.whileReading(() => read(tab, args)),
};
