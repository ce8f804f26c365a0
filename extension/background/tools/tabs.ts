// list_tabs and activate_tab.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { joined, own, quoted, say } from '../../shared/phrase.ts';
import { isUnloaded } from '../model/tab-info.ts';
import { tabLine } from '../render/page.ts';
import type { Tool } from './tool.ts';

/** With many tabs, each address is cut shorter so that all of them fit. */
const LINE_OVERHEAD_CHARS = 60;

export const listTabs: Tool<'list_tabs'> = {
  doing: 'listing tabs',
  needs: 'browser',
  async run(call) {
    const tabs = await call.browser.tabs();
    if (tabs.length === 0) return { sections: [own(call.browser.noTabsMessage())] };
    const groups = new Map((await chrome.tabGroups?.query({}).catch(ignore))?.map(({ id, title }) => [id, title]));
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
    const { id, windowId } = tab.view.info;
    await browser.tabs.update(id, { active: true });
    await browser.windows.update(windowId, { focused: true });
    tab.call.agent.sawActive = id;
    await tab.gatherNews();
    return { sections: [say`brought onto the user's screen`] };
  },
};
