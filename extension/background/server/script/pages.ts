// What a script does to whole pages: navigation, new tabs, emulation, pictures, and the other tools.
import { parseUrl } from '../../../../protocol/address.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { REPLY_CHARS } from '../../../../protocol/limits.ts';
import type { StepArgs } from '../../../../protocol/script-steps.ts';
import { parseToolArgs } from '../../../../protocol/tool-input.ts';
import { isToolName, takesSteps, tools } from '../../../../protocol/tools.ts';
import { joined, quoted, say } from '../../../shared/phrase.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Conditions } from '../../model/emulation.ts';
import { isOpen, isPolling, isStream } from '../../model/request.ts';
import { imagesOf, isFailure } from '../../model/result.ts';
import { renderReply, resultSections } from '../../render/reply.ts';
import { destinationIn } from '../../tools/destination.ts';
import { Emulation } from '../../tools/emulate.ts';
import { openBlankTab } from '../../tools/navigate.ts';
import { runTool } from '../run-tool.ts';
import { actOn, withTargets } from './acting.ts';
import { Happenings } from './events.ts';
import type { ScriptTab, StepHandler, StepHandlers } from './script-tab.ts';
import { Extras } from './site.ts';
import { msLeft, NotYet, type StepTiming, TimeoutError } from './step.ts';
import { requestStateOf, responseStateOf } from './traffic.ts';

/** Playwright's meaning of `networkidle`. */
const IDLE_MS = 500;
const MAX_PICTURES = 5;
const WHOLE_ADDRESS = /^(?:[a-z][a-z\d+.-]*:\/\/|about:|data:|(?:[\w.-]*|\[::1\]):\d+|localhost\b)/i;

/** Anything but a whole address counts from the page, so that a path is never sent to a search engine. */
function addressFrom({ state }: ScriptTab, given: string): string {
  if (WHOLE_ADDRESS.test(given)) return given;
  const url = /^(?:https?|file):/.test(state.url) && parseUrl(given, state.url);
  if (url) return url.href;
  throw new Refusal(
    say`The tab shows no site yet, so ${quoted(given, { max: 200 })} leads nowhere. Give the whole address.`,
  );
}

function untilLoaded(tab: ScriptTab, timing: StepTiming, state: StepArgs<'waitForLoadState'>['state']): Promise<true> {
  const { view } = tab;
  const stages = { commit: /./, domcontentloaded: /^(?:parsed|loaded)$/, load: /^loaded$/, networkidle: /^loaded$/ };
  return tab.retry(timing, async () => {
    const hasGotThere = () => !view.loading.fetching && stages[state].test(view.loading.stage);
    if (!(await view.until(hasGotThere, Math.min(msLeft(timing), 2 ** 30))))
      return new NotYet(() => say`the page is still loading`);
    // An action that has settled has left nothing to wait for.
    if (state !== 'networkidle' || tab.lastEnding === 'settled') return true;
    const all = view.journal.traffic();
    const own = all.slice(
      Math.max(
        0,
        all.findLastIndex(({ type, frameId }) => type === 'document' && frameId === view.top.id),
      ),
    );
    // Polling never stops, and Playwright's wait would never end.
    const busy = own.filter((request) => !isStream(request) && !isPolling(request) && !request.startsWorker);
    const isIdle = busy.every(
      (request) => !isOpen(request) && request.startedAt + (request.ms ?? 0) < Date.now() - IDLE_MS,
    );
    return isIdle || new NotYet(() => say`requests are still open; see network`);
  });
}

const navigate: StepHandler<'navigate'> = async (tab, step) => {
  const { view } = tab;
  const { action } = step.args;
  const { waitUntil = 'load' } = step.options;
  const happenings = tab.part(Happenings);
  const url = step.args.url === undefined ? undefined : addressFrom(tab, step.args.url);
  const mark = view.journal.mark();
  const timing = { ...step, noWait: step.noWait || waitUntil === 'commit' };
  const hasEntry =
    action !== 'back' && action !== 'forward' ? true : await view.history.has(action === 'back' ? -1 : 1);
  if (!hasEntry) return undefined;
  await tab.inTurn(timing, async () => {
    happenings.hasStayed = false;
    if (url) await tab.part(Extras).expectSite(destinationIn(tab.inCall, url));
    let hasTimedOut = false;
    const giveUp = () => {
      hasTimedOut = !!view.loading.fetching;
      if (hasTimedOut) view.post('Page.stopLoading');
    };
    const limit = setTimeout(giveUp, Math.min(msLeft(step), 2 ** 30));
    await tab.runTool(timing, 'navigate', { url, action }).finally(() => {
      clearTimeout(limit);
      if (hasTimedOut) throw new TimeoutError(say`Timeout ${step.timeoutMs}ms exceeded: the server has not answered.`);
    });
  });
  if (happenings.hasStayed) throw new TabwireError('The page asked whether to leave, and was not left.');
  if (timing.noWait) await untilLoaded(tab, step, waitUntil);
  const document = view.journal
    .requests(mark)
    .findLast(({ type, frameId }) => type === 'document' && frameId === view.top.id);
  return document?.status && { request: requestStateOf(tab, document), response: responseStateOf(tab, document) };
};

async function emulate(
  tab: ScriptTab,
  timing: StepTiming,
  method: string,
  given: unknown,
  change: Conditions,
): Promise<void> {
  const { view, pages } = tab;
  await tab.inTurn(timing, () =>
    tab.perform(timing, async (action) => {
      const emulation = view.use(Emulation);
      await action.begin();
      action.record({ kind: 'call', method, args: [given] });
      await view.ask(emulation.set({ ...emulation.conditions, ...change }, view.agent.id));
      tab.script.call.agent.state.note(view.id, true);
      // The page sees a new size or colour scheme with its next frame.
      await (await pages.of()).call('nextFrame');
      return undefined;
    }),
  );
}

function keepPictures({ script }: ScriptTab, images: string[]): void {
  const room = MAX_PICTURES - script.images.length;
  script.images.push(...images.slice(0, room));
  if (images.length > room) script.note(say`a reply takes ${MAX_PICTURES} pictures; save the others with path`);
}

const tool: StepHandler<'tool'> = async (tab, step) => {
  const { script } = tab;
  const { call } = script;
  const { name, inputs } = step.args;
  if (!isToolName(name) || takesSteps(name) || name === 'create_forward')
    throw new Refusal(say`${quoted(name, { max: 60 })} is not a tool that a script can call.`);
  const args = parseToolArgs(name, inputs);
  const run = async () => {
    call.selection.set(script.currentTabId === undefined ? { lost: true } : { current: script.currentTabId });
    const result = await tab.recorded(step, () => runTool(call, name, args));
    script.currentTabId = call.currentTab;
    return result;
  };
  // A handler may read while an action waits for it.
  const result = await (name === 'handle_dialog' || (tools[name].isReadOnly && tab.isActing)
    ? run()
    : tab.inTurn(step, run));
  tab.noteAnswered();
  if (isFailure(result)) throw new Refusal(joined('\n', ...resultSections(result)));
  keepPictures(tab, imagesOf(result));
  return renderReply(undefined, result, call.mask, Math.max(REPLY_CHARS, ('maxChars' in args && args.maxChars) || 0))
    .text;
};

export const wholePages: StepHandlers<
  | 'navigate'
  | 'waitForLoadState'
  | 'expectValue'
  | 'newPage'
  | 'close'
  | 'setViewportSize'
  | 'emulateMedia'
  | 'setOffline'
  | 'screenshot'
  | 'tool'
> = {
  navigate,
  tool,

  async waitForLoadState(tab, step) {
    await tab.settle(step);
    await untilLoaded(tab, step, step.args.state);
  },

  /** Only features take note of it. */
  expectValue: async () => undefined,

  async newPage({ script }, { options: { identity } }) {
    const { call } = script;
    await openBlankTab(call, { url: 'about:blank', identity, background: true });
    const info = await call.browser.tab(call.currentTab);
    if (!info) throw new TabwireError('The new tab was closed at once.');
    return (await script.adopt(info)).view.id;
  },

  async close(tab, step) {
    if (tab.view.state !== 'closed')
      await tab.inTurn(step, () => tab.runTool(step, 'close_tab', { tabId: tab.view.id }));
  },

  setViewportSize: (tab, step) => emulate(tab, step, 'setViewportSize', step.options, step.options),

  emulateMedia(tab, step) {
    const given = Object.entries(step.options).map(([name, value]) => [
      name,
      value === 'no-preference' && name === 'colorScheme' ? null : value,
    ]);
    const change = Object.fromEntries(given.map(([name, value]) => [name, value ?? undefined]));
    return emulate(tab, step, 'emulateMedia', step.options, change);
  },

  setOffline: (tab, step) =>
    emulate(tab, step, 'context().setOffline', step.args.offline, {
      network: step.args.offline ? 'offline' : undefined,
    }),

  async screenshot(tab, step) {
    const { selector, frameId } = step.args;
    const { path, fullPage } = step.options;
    const take = () =>
      tab.runTool(step, 'screenshot', { selector, fullPage, path, overwrite: path ? tab.script.overwrite : undefined });
    await tab.retry(step, () => tab.untilTransitionsEnd());
    const result = await (selector === undefined
      ? tab.inTurn(step, take)
      : actOn(tab, step, { selector, frameId }, true, (found) => withTargets(tab, [found], take)));
    if (path) tab.script.note(resultSections(result).findLast(Boolean));
    keepPictures(tab, imagesOf(result));
    return imagesOf(result)[0] ?? '';
  },
};
