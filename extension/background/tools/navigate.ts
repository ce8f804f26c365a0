// navigate and open_tab.
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { DOCUMENT_MS } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { address, own, type Phrase, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Action, Performed } from '../actions/action.ts';
import type { Show } from '../actions/report.ts';
import { expression } from '../cdp/page-functions.ts';
import { Unresponsive } from '../model/errors.ts';
import type { Result } from '../model/result.ts';
import type { Act } from '../model/step.ts';
import { addressOf } from '../model/tab-info.ts';
import { goBlank, holdIfReloading, loadIfUnloaded } from '../page/recovery.ts';
import { destinationIn, destinationOfNewTab } from './destination.ts';
import { avoidOldFiles } from './fresh-files.ts';
import { takeTurnToLeave } from './leaving.ts';
import type { Call, TabCall, Tool } from './tool.ts';

type Navigation = Omit<Act & { kind: 'navigate' }, 'kind'>;

const START_MS = 1000;
const ADVICE: [RegExp, string][] = [
  [/CONNECTION_REFUSED/, 'nothing is listening there. Start the server, or check the port.'],
  [/NAME_NOT_RESOLVED/, 'there is no such host. Check its spelling.'],
  [/CLIENT_AUTH/, 'the server wants a client certificate. Ask the user to choose or install one.'],
  [
    /ERR_CERT/,
    'the server answers, but Chrome shows a certificate warning, which agents cannot go past. Ask the user to trust the certificate, or try http://.',
  ],
  [/SSL_/, 'the secure connection failed. The server may speak only http://.'],
  [/_AUTH_/, 'the server wants a sign-in that was not given. Load it again to be asked, or ask the user to sign in.'],
  [/BLOCKED_BY_/, 'Chrome, one of its policies or an extension blocks this address. Ask the user.'],
  [/TOO_MANY_REDIRECTS/, 'it redirects in a loop. The hops are listed below.'],
  [/UNSAFE_PORT/, 'Chrome refuses this port. Serve on another.'],
  [/HTTP_RESPONSE_CODE/, "the server answered with an error and no page. See the server's log."],
  [/DISCONNECTED/, 'the browser is offline. Check emulate, or the network.'],
  [/ABORTED/, 'the tab stayed where it was. The server may have sent no content, or the page may have stopped it.'],
];

function loadFailure(url: string, reason: string): Phrase {
  const advice =
    ADVICE.find(([pattern]) => pattern.test(reason))?.[1] ?? 'check that the server is running, then try again.';
  return say`Could not load ${address(url, { max: 300 })} (${own(reason)}): ${own(advice)}`;
}

function isHashOf(pageUrl: string, { how, url }: Navigation): boolean {
  return how === 'navigated' && url.includes('#') && url.split('#')[0] === pageUrl.split('#')[0];
}

/** Starts a navigation and waits for its document. */
async function runNavigation(
  action: Action,
  navigation: Navigation,
  start: () => Promise<unknown>,
): Promise<Performed> {
  const { view } = action;
  const { loading } = view;
  const giveUp = (why: Phrase) => {
    action.retract();
    return new Refusal(why);
  };
  // A hash address or a step through the history may stay in the document, whose router then does the work.
  const mayStay = navigation.how.startsWith('went') || isHashOf(view.top.url, navigation);
  if (mayStay && view.reachesFrame(view.top) && !loading.fetching)
    await action.begin().catch(action.pages.logAndIgnore);
  else await action.begin('browser');
  if (!mayStay) await avoidOldFiles(view, navigation.url);
  const { documents } = loading;
  const hasArrived = () => loading.documents > documents;
  action.record({ kind: 'navigate', ...navigation });
  loading.expect(START_MS);
  const answer = await view.askUnless(start(), () => false, DOCUMENT_MS);
  await view.until(() => !!loading.fetching || loading.expectedMs === 0 || hasArrived(), loading.expectedMs);
  if (!answer || !(await view.until(() => !loading.fetching, DOCUMENT_MS))) {
    await view.sendToBrowser('Page.stopLoading');
    throw giveUp(
      say`${address(navigation.url, { max: 300 })} did not answer in ${DOCUMENT_MS / 1000} s, so loading was stopped. Check the server, then try again.`,
    );
  }
  if (view.input.refusedNavigation)
    throw giveUp(
      say`The address redirects out of reach, so the tab stayed where it was. ${own(view.input.refusedNavigation)}`,
    );
  const { errorText, isDownload }: { errorText?: string; isDownload?: boolean } = answer;
  if (errorText && errorText !== 'net::ERR_ABORTED') await view.until(hasArrived, START_MS);
  const request = view.journal
    .traffic()
    .findLast(({ type, frameId }) => type === 'document' && frameId === view.top.id);
  const reason = hasArrived()
    ? view.top.failed && (errorText || request?.failure || 'failed')
    : !isDownload && errorText;
  if (!reason) return { page: hasArrived() ? 'whole' : undefined };
  action.retract();
  return { failure: loadFailure(navigation.url, reason), page: 'none' };
}

/**
 * A blank page takes the origin of whoever loads it, and the extension's origin is out of reach. So the page loads it
 * itself.
 */
async function goToBlank(action: Action, navigation: Navigation): Promise<Performed> {
  const { view } = action;
  if (!view.reachesFrame(view.top))
    throw new TabwireError(
      'The tab is blank now, but Chrome keeps agents out of this blank page. Navigate to an address, or use open_tab with about:blank.',
    );
  const going = expression((url: string) => location.assign(url), navigation.url);
  const params = { expression: going, uniqueContextId: view.mainWorld().uniqueId };
  return runNavigation(action, navigation, () => view.sendToBrowser('Runtime.evaluate', params).catch(() => ({})));
}

async function goTo(action: Action, navigation: Navigation): Promise<Performed> {
  if (navigation.url.startsWith('about:blank')) return goToBlank(action, navigation);
  await action.view.expectPageAt(navigation.url);
  const params = { url: navigation.url, transitionType: 'typed' } as const;
  return runNavigation(action, navigation, () => action.view.sendToBrowser('Page.navigate', params));
}

export function reloadTab(action: Action): Promise<Performed> {
  const { view } = action;
  return runNavigation(action, { how: 'reloaded', url: view.top.url }, () => view.sendToBrowser('Page.reload'));
}

/** Gets the tab ready to navigate. If its page does not answer, it is first taken to a blank one. */
async function prepareToLeave(tab: TabCall, answers: boolean): Promise<void> {
  const { view, pages } = tab;
  if (!answers) await goBlank(view);
  await pages.ready();
  if (answers) await tab.hooks.beforeLeaving();
  await holdIfReloading(view);
  await tab.gatherNews();
}

/** The history is read first, since freeing a stuck tab takes it to a blank page, which drops the entries ahead. */
async function goThroughHistory(
  tab: TabCall,
  direction: 'back' | 'forward',
  answers: boolean,
  show: Show | undefined,
): Promise<Result> {
  const { view } = tab;
  await loadIfUnloaded(tab.pages);
  await view.attach();
  const { url, id: entryId } = await view.history.entry(direction === 'back' ? -1 : 1);
  await prepareToLeave(tab, answers);
  const navigation = { how: `went ${direction}`, url } as const;
  return tab.act(show, (action) =>
    !answers && direction === 'forward'
      ? goTo(action, navigation)
      : runNavigation(action, navigation, () => view.sendToBrowser('Page.navigateToHistoryEntry', { entryId })),
  );
}

async function open(
  call: Call,
  { url: given, identity: name, background, show }: ToolArgs<'open_tab'>,
  staysBlank = false,
): Promise<Result> {
  const { url: destination, identity } = await destinationOfNewTab(call, given, name);
  const url = staysBlank ? 'about:blank' : destination;
  const tab = call.enter(
    await call.browser.openTab('about:blank', !(background ?? call.agent.scope.kind !== 'all'), identity),
  );
  await tab.takeTurn();
  await tab.pages.ready();
  await tab.gatherNews();
  const result = await tab.act(show, async (action) => {
    if (url !== 'about:blank') return goTo(action, { how: 'opened', url });
    await action.begin('browser');
    action.record({ kind: 'navigate', how: 'opened', url });
    return { page: 'whole' };
  });
  // Going back from a new tab should lead nowhere, not to the blank page that it began as.
  await tab.view.sendToBrowser('Page.resetNavigationHistory').catch(ignore);
  return result;
}

/** The tab that these arguments would open, in its identity, but with nothing loaded yet. */
export function openBlankTab(call: Call, args: ToolArgs<'open_tab'>): Promise<Result> {
  return open(call, args, true);
}

export const openTab: Tool<'open_tab'> = { doing: 'opening a tab', doingTo: 'opening', needs: 'browser', run: open };

export const navigate: Tool<'navigate'> = {
  doing: 'navigating',
  doingTo: 'going to',
  needs: 'tab',
  inNewTab: ({ url, action, show }) => (url === undefined || action ? undefined : (call) => open(call, { url, show })),
  async run(tab, { url: given, action: step, force, show }) {
    const { view } = tab;
    if (given !== undefined ? step : !step)
      throw new TabwireError('Give either a url, or an action: back, forward or reload.');
    const url = given === undefined ? undefined : destinationIn(tab, given);
    const interruption = new Unresponsive('The page was stuck, and another call has navigated away from it.');
    const answers = await takeTurnToLeave(tab, force, interruption);
    if (!url) view.mustBeOpen();
    if (step === 'back' || step === 'forward') return goThroughHistory(tab, step, answers, show);
    const before = addressOf(view.info);
    await prepareToLeave(tab, answers);
    return tab.act(show, (action) => {
      if (url) return goTo(action, { how: 'navigated', url });
      return answers ? reloadTab(action) : goTo(action, { how: 'reloaded', url: before });
    });
  },
};
