import { abortable, delay } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { LISTED_ENTRIES, NETWORK_ENTRIES, RELOAD_SECONDS } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { address, block, count, type Phrase, say } from '../../shared/phrase.ts';
import type { TabView } from '../access/tab-view.ts';
import { unknownRequest } from '../model/errors.ts';
import { isApiCall, markOvertaken, type SeenRequest } from '../model/request.ts';
import { readersOf } from '../model/request-readers.ts';
import { isFailure, type Result } from '../model/result.ts';
import { addressOf } from '../model/tab-info.ts';
import { findLocalNetworkHold } from '../page/request-report.ts';
import { positionMapper } from '../page/sources/map-positions.ts';
import { harFile } from '../render/har.ts';
import { formOf, requestDetails } from '../render/request-details.ts';
import { localNetworkLine, requestLine } from '../render/requests.ts';
import { lastFitting } from '../render/write.ts';
import { clockTime, NOTES_CHARS, passesFilter } from './listing.ts';
import { reloadTab } from './navigate.ts';
import { type OutputFile, outputFile } from './output-file.ts';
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
  const [contents, locate] = await Promise.all([view.journal.contents(id), positionMapper(view, request.initiator)]);
  return requestDetails(request, contents, request.initiator.map(locate));
}

/** Text is masked as in a reply. */
async function saveBody({ view, call }: TabCall, id: string, file: OutputFile): Promise<Phrase[]> {
  const request = view.journal.request(id);
  if (!request) throw unknownRequest(id);
  if (request.withheld) throw new TabwireError(`The site of ${id} is out of your reach, so its body is not saved.`);
  const text = (await view.journal.contents(id))?.received;
  const masked =
    typeof text === 'string' &&
    call.mask([{ text, form: formOf(request.mimeType), site: readersOf(request).received }])[0];
  const bytes = typeof masked === 'string' ? new TextEncoder().encode(masked) : await view.journal.receivedBytes(id);
  if (!bytes)
    throw new TabwireError(
      `Chrome has no response body for ${id}: the page did not read it, has been left, or it was too large. Repeat the action, or call with reload: true.`,
    );
  return [
    requestLine(request, '', true),
    await file.write(bytes),
    masked !== false && masked !== text && say`its secrets are masked`,
  ];
}

async function saveArchive({ view, call }: TabCall, requests: SeenRequest[], file: OutputFile): Promise<Phrase[]> {
  // Scripts, styles and pictures would fill the file, and their addresses say enough.
  const archived = requests.map(async (request) => ({
    request,
    contents: isApiCall(request) || request.type === 'document' ? await view.journal.contents(request.id) : undefined,
  }));
  const saved = await file.write(harFile(await Promise.all(archived), call.mask));
  return [say`${saved}: ${count(requests.length, 'request')}, with the bodies of calls and documents`];
}

/**
 * Watches for the given time, after a reload if asked. Returns the reload's result if a dialog or a fault stopped that.
 */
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
  const { filter, limit = LISTED_ENTRIES, id, path, overwrite } = args;
  const { view, call } = tab;
  const file = path && (await outputFile(call, { path, overwrite }, id ? [''] : ['.har']));
  if (id) return { sections: await (file ? saveBody(tab, id, file) : details(view, id)) };
  const since = args.reload ? view.journal.mark() : 0;
  const stopped = (args.reload || args.seconds) && (await watch(tab, args));
  if (stopped) return stopped;
  await view.journal.untilRead(since);
  // The dev server's requests are listed only where a filter asks for them.
  const requests = markOvertaken(view.journal.requests(since).filter(({ fromDevServer }) => filter || !fromDevServer));
  const lineOf = (request: SeenRequest) => requestLine(request, addressOf(view.info), true);
  const passing = requests.filter(
    (request) => !filter || passesFilter(say`${lineOf(request)} ${address(request.url)}`, filter, call.mask),
  );
  if (file)
    return { sections: [extentNote(view), ...(await saveArchive(tab, passing.slice(-(args.limit ?? 0)), file))] };
  const lines = lastFitting(passing.slice(-limit).map(lineOf), call.budget - NOTES_CHARS);
  const none =
    requests.length > 0
      ? say`none of the ${count(requests.length, 'request')} matches the filter`
      : say`no requests since then; to see those of the page load, call with reload: true`;
  const hold = await findLocalNetworkHold(view, passing.slice(-limit));
  const [omitted, dropped] = [passing.length - lines.length, view.journal.extent.dropped.requests];
  return {
    sections: [
      extentNote(view),
      view.hasFramesAside &&
        say`recording stops between calls: another extension has a frame here, and Chrome allows no debugger beside it`,
      block(say`requests:`, lines) ?? none,
      hold && localNetworkLine(hold),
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
