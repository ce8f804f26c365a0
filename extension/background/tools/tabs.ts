import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { TabView } from '../access/tab-view.ts';
import { evaluate, expression } from '../cdp/page-functions.ts';
import { isUnloaded } from '../model/tab-info.ts';
import { goBlank } from '../page/recovery.ts';
import { dialogRaised } from '../render/dialog.ts';
import { tabLine } from '../render/page.ts';
import { takeTurnToLeave } from './leaving.ts';
import type { TabCall, Tool } from './tool.ts';

/** With many tabs, each address is cut shorter so that all of them fit. */
const LINE_OVERHEAD_CHARS = 60;
const CLOSE_MS = 5000;

export const listTabs: Tool<'list_tabs'> = {
  doing: 'listing tabs',
  needs: 'browser',
  async run(call) {
    const tabs = await call.browser.tabs();
    if (tabs.length === 0) return { sections: [own(call.browser.noTabsMessage())] };
    const groups = await call.browser.groupTitles();
    const share = Math.max(30, Math.floor((call.budget / tabs.length - LINE_OVERHEAD_CHARS) / 2));
    const sections = tabs.map((tab) => {
      const group = groups.get(tab.groupId);
      const identity = call.browser.identityOf(tab)?.identity;
      return joined(
        ' ',
        tabLine(call.browser.summary(tab), share),
        identity && say`identity ${own(identity)}`,
        say`window ${tab.windowId}`,
        group !== undefined && say`group ${quoted(group)}`,
        tab.pinned && 'pinned',
        tab.active && 'active',
        tab.id === call.currentTab && 'current',
        isUnloaded(tab) && 'unloaded',
      );
    });
    return { sections };
  },
};

export const activateTab: Tool<'activate_tab'> = {
  doing: 'showing you a tab',
  needs: 'tab',
  async run(tab) {
    await tab.view.bringToFront();
    tab.call.agent.sawActive = tab.view.id;
    await tab.gatherNews();
    return { sections: [say`brought onto the user's screen`] };
  },
};

/** Unloading skips `beforeunload`, so the page is asked here. */
function objectsToLeaving(): boolean {
  const event = document.createEvent('BeforeUnloadEvent');
  event.initEvent('beforeunload', false, true);
  return !dispatchEvent(event) || !!event.returnValue;
}

async function unload(tab: TabCall): Promise<Phrase> {
  const { info } = tab.view;
  const unloaded = info.discarded ? info : await tab.view.unload();
  if (!unloaded?.id)
    throw new TabwireError('The tab is pinned, and Chrome will not unload it now. Leave it, or navigate it elsewhere.');
  await tab.leave();
  return say`tab ${info.id} is pinned, so it was unloaded instead; it is now tab ${unloaded.id}`;
}

async function hasUnsavedWork(view: TabView): Promise<boolean> {
  await view.ready();
  const asked = view.frames.map((frame) =>
    evaluate({ ...view.mainWorld(frame), via: view }, expression(objectsToLeaving)),
  );
  return view.barredFrames.length > 0 || (await Promise.all(asked)).some(({ result }) => result.value === true);
}

async function close(tab: TabCall, answers: boolean): Promise<Phrase> {
  const { view } = tab;
  const { info } = view;
  // While the debugger is attached, Chrome waits for a stuck page for ever.
  if (!answers) await (!info.pinned && (view.dialog || view.state === 'crashed') ? goBlank(view) : view.detach());
  if (info.pinned) {
    // A page that is out of reach cannot be asked, and so may have unsaved work.
    if (!(answers ? await hasUnsavedWork(view) : !view.isOpen && !info.discarded)) return unload(tab);
    view.dialogs.askBeforeLeaving(() => unload(tab));
  } else {
    view.close();
    // This ends early, with an error, when the tab goes or a dialog opens.
    await view.until(() => false, CLOSE_MS).catch(ignore);
  }
  if (view.dialog) return say`not closed yet; ${dialogRaised(view.dialog)}`;
  if (view.state !== 'closed')
    throw new TabwireError('The tab did not close; it may be asking the user something. Ask them to look at it.');
  tab.hooks.afterOtherStep({ kind: 'close' });
  await tab.leave();
  return say`closed tab ${info.id}`;
}

export const closeTab: Tool<'close_tab'> = {
  doing: 'closing a tab',
  needs: 'tab',
  async run(tab, { force }) {
    const interruption = new TabwireError('The page was stuck, and another call has closed its tab.');
    return { sections: [await close(tab, await takeTurnToLeave(tab, force, interruption))] };
  },
};
