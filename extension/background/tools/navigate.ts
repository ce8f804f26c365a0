import { resolveAddress } from '../../../protocol/address.ts';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { clip } from '../../shared/text.ts';
import { type Action, runAction, type Show } from '../action/action.ts';
import type { TabInfo } from '../agents/choose-tab.ts';
import { createTab } from '../agents/new-tab.ts';
import type { Call, Handler, TabCall } from '../call.ts';
import { addressOf, mustReach, reaches } from '../policy.ts';
import { gatherNews } from '../reply/news.ts';
import type { Answer } from '../reply/render.ts';
import type { Protocol } from '../tab/cdp.ts';
import { DialogOpen, mayBeSkipped } from '../tab/dialogs.ts';
import { driverOf } from '../tab/drivers.ts';
import { goBlank, holdIfReloading, interruptIfStuck, isUnloaded, loadIfUnloaded } from '../tab/recovery.ts';
import { type Tab, Unresponsive } from '../tab/tab.ts';
import { inTurn } from '../turns.ts';

const ADVICE: [RegExp, string][] = [
  [/CONNECTION_REFUSED/, 'nothing is listening there. Start the server, or check the port.'],
  [/NAME_NOT_RESOLVED/, 'there is no such host. Check its spelling.'],
  [/CERT_|SSL_/, 'the secure connection failed. Try http://, or ask the user to trust the certificate.'],
  [/TOO_MANY_REDIRECTS/, 'it redirects in a loop. The hops are listed below.'],
  [/UNSAFE_PORT/, 'Chrome refuses this port. Serve on another.'],
  [/HTTP_RESPONSE_CODE/, "the server answered with an error and no page. See the server's log."],
  [/DISCONNECTED/, 'the browser is offline. Check emulate, or the network.'],
  [/ABORTED/, 'the tab stayed where it was. The server may have sent no content, or the page may have stopped it.'],
];

function loadFailure(url: string, reason: string): string {
  const advice =
    ADVICE.find(([pattern]) => pattern.test(reason))?.[1] ?? 'check that the server is running, then try again.';
  return `Could not load ${clip(url, 300)} (${reason}): ${advice}`;
}

/** Starts a navigation and waits for its document. */
async function travel(action: Action, url: string, summary: string, start: () => Promise<unknown>): Promise<void> {
  const { tab } = action;
  const { loading } = tab;
  await action.beginOutside();
  const { documents } = loading;
  action.summary = summary;
  loading.expect(1000);
  const started = start();
  const arrived = await tab.askUnless(
    started.then(() => true),
    () => false,
    DOCUMENT_MS,
  );
  await tab.until(
    () => !!loading.fetching || loading.expectedMs === 0 || loading.documents > documents,
    loading.expectedMs,
  );
  if (!arrived || !(await tab.until(() => !loading.fetching, DOCUMENT_MS))) {
    await tab.connection.root.send('Page.stopLoading');
    throw new TabwireError(
      `${clip(url, 300)} did not answer in 30 s, so loading was stopped. Check the server, then try again.`,
    );
  }
  if (action.effects.refusal)
    throw new TabwireError(
      `The address redirects out of reach, so the tab stayed where it was. ${action.effects.refusal}`,
    );
  const { errorText, isDownload }: { errorText?: string; isDownload?: boolean } = Object(await started);
  if (errorText && errorText !== 'net::ERR_ABORTED') await tab.until(() => loading.documents > documents, 1000);
  action.wantsSnapshot = loading.documents > documents;
  const request = tab.journal.network.requests.entries.findLast(
    ({ type, frameId }) => type === 'document' && frameId === tab.top.id,
  );
  const reason = action.wantsSnapshot
    ? tab.top.failed && (errorText || request?.failure || 'failed')
    : !isDownload && errorText;
  if (!reason) return;
  action.failure = loadFailure(url, reason);
  action.summary = '';
  action.showsPage = false;
}

function goTo(action: Action, url: string, summary: string): Promise<void> {
  return travel(action, url, summary, () =>
    action.tab.connection.root.send('Page.navigate', { url, transitionType: 'typed' }),
  );
}

async function historyEntry(tab: Tab, offset: number): Promise<Protocol.Page.NavigationEntry> {
  const { currentIndex, entries } = await tab.connection.root.send('Page.getNavigationHistory');
  const entry = entries[currentIndex + offset];
  if (!entry) throw new TabwireError(`There is no page to go ${offset < 0 ? 'back' : 'forward'} to. Give a url.`);
  mustReach(tab.scope, entry.url);
  return entry;
}

/** The history is read first: freeing the tab may take it to a blank page, which drops the entries ahead. */
async function goThroughHistory(call: TabCall, direction: 'back' | 'forward', show: Show | undefined): Promise<Answer> {
  const { tab, agent, info } = call;
  const isOpen = reaches(agent.scope, addressOf(info));
  if (!isOpen && direction === 'forward') mustReach(agent.scope, addressOf(info));
  if (isOpen) await loadIfUnloaded(tab, info).then(() => tab.connection.attach());
  const known = isOpen ? await historyEntry(tab, direction === 'back' ? -1 : 1) : undefined;
  const detoured = await prepareToLeave(call);
  const { url, id: entryId } = known ?? (await historyEntry(tab, -2));
  const summary = `went ${direction}`;
  return runAction(call, show, (action) =>
    detoured && direction === 'forward'
      ? goTo(action, url, summary)
      : travel(action, url, summary, () => tab.connection.root.send('Page.navigateToHistoryEntry', { entryId })),
  );
}

/** Makes the tab fit to be driven, if need be by way of a blank page. Says whether that was needed. */
async function prepareToLeave(call: TabCall): Promise<boolean> {
  const { tab, info, agent } = call;
  if (tab.dialog && !mayBeSkipped(tab.dialog)) throw new DialogOpen(tab.dialog, agent.scope);
  if (tab.loading.fetching) await tab.connection.root.send('Page.stopLoading').catch(ignore);
  const drivable = reaches(agent.scope, addressOf(info)) && !isUnloaded(info) && !tab.dialog && tab.fate === 'alive';
  const answers = drivable && (await tab.connection.attach().then(() => tab.answers(), ignore));
  if (!answers) await goBlank(tab);
  await tab.ready();
  await holdIfReloading(tab);
  await gatherNews(call, false);
  return !answers;
}

export async function reloadTab(action: Action): Promise<void> {
  await travel(action, action.tab.top.url, 'reloaded', () => action.tab.connection.root.send('Page.reload'));
}

async function openTab(
  call: Call,
  address: string,
  background: boolean | undefined,
  show: Show | undefined,
): Promise<Answer> {
  const { agent } = call;
  const url = resolveAddress(address);
  mustReach(agent.scope, url.href);
  call.doing(`opening ${url.host || url.href}`);
  const info: TabInfo = await createTab(agent.scope, 'about:blank', !(background ?? agent.scope.kind !== 'all'));
  agent.setBearings({ current: info.id });
  const tab = driverOf(info.id);
  call.about = { tab, news: [] };
  const tabCall = { ...call, tab, info };
  return inTurn(tabCall, async () => {
    await tab.ready();
    await gatherNews(tabCall, false);
    const answer = await runAction(tabCall, show, async (action) => {
      if (url.href === 'about:blank') {
        await action.beginOutside();
        Object.assign(action, { summary: 'opened', wantsSnapshot: true });
        return;
      }
      await goTo(action, url.href, 'opened');
    });
    // Going back from a new tab should lead nowhere, not to the blank page that it began as.
    await tab.connection.root.send('Page.resetNavigationHistory').catch(ignore);
    return answer;
  });
}

export const open: Handler<'open_tab'> = {
  on: 'browser',
  run: (call, { url, background, show }) => openTab(call, url, background, show),
};

async function run(call: TabCall, { url: address, action: step, show }: ToolArgs<'navigate'>): Promise<Answer> {
  const { tab, agent } = call;
  if (address !== undefined ? step : !step)
    throw new TabwireError('Give either a url, or an action: back, forward or reload.');
  const url = address === undefined ? undefined : resolveAddress(address);
  mustReach(agent.scope, url?.href ?? addressOf(call.info));
  if (url) call.doing(`going to ${url.host || url.href}`);
  await interruptIfStuck(tab, new Unresponsive('The page was stuck, and another call has navigated away from it.'));
  return inTurn(call, async () => {
    if (step === 'back' || step === 'forward') return goThroughHistory(call, step, show);
    const before = addressOf(call.info);
    const detoured = await prepareToLeave(call);
    return runAction(call, show, (action) => {
      if (url) return goTo(action, url.href, 'navigated');
      mustReach(agent.scope, before);
      return detoured ? goTo(action, before, 'reloaded') : reloadTab(action);
    });
  });
}

export const navigate: Handler<'navigate'> = {
  on: 'tab',
  run,
  withoutTab: (call, { url, action, show }) =>
    url === undefined || action ? undefined : openTab(call, url, undefined, show),
};
