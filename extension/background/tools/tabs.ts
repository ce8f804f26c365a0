import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { quote } from '../../shared/text.ts';
import { noTabsMessage } from '../agents/choose-tab.ts';
import type { Handler, TabCall } from '../call.ts';
import { addressOf, isVisibleTo, reaches } from '../policy.ts';
import { gatherNews } from '../reply/news.ts';
import { type Answer, tabLine } from '../reply/render.ts';
import { DialogOpen, describeDialog, mayBeSkipped } from '../tab/dialogs.ts';
import { goBlank, interruptIfStuck, isUnloaded } from '../tab/recovery.ts';
import { inTurn } from '../turns.ts';

const CLOSE_MS = 5000;
/** With many tabs, each address is cut shorter so that all of them fit. */
const LINE_OVERHEAD_CHARS = 60;
/** Unloading skips `beforeunload`, so the page is asked here. */
const HAS_UNSAVED_WORK = `(() => {
  const event = document.createEvent('BeforeUnloadEvent');
  event.initEvent('beforeunload', false, true);
  return !dispatchEvent(event) || !!event.returnValue;
})()`;

export const listTabs: Handler<'list_tabs'> = {
  on: 'browser',
  async run({ agent, room }) {
    const { scope } = agent;
    const tabs = (await chrome.tabs.query({})).filter((tab) => isVisibleTo(scope, tab));
    if (tabs.length === 0) return { sections: [noTabsMessage(scope)] };
    const groups = new Map((await chrome.tabGroups?.query({}))?.map(({ id, title }) => [id, title]));
    const share = Math.max(30, Math.floor((room / tabs.length - LINE_OVERHEAD_CHARS) / 2));
    const sections = tabs.map((tab) => {
      const group = groups.get(tab.groupId);
      const marks = [
        tab.pinned && 'pinned',
        tab.active && 'active',
        tab.id === agent.bearings.current && 'current',
        isUnloaded(tab) && 'unloaded',
      ];
      return [
        tabLine(scope, tab, share),
        `window ${tab.windowId}`,
        group !== undefined && `group ${quote(group)}`,
        ...marks,
      ]
        .filter(Boolean)
        .join(' ');
    });
    return { sections };
  },
};

export const activateTab: Handler<'activate_tab'> = {
  on: 'tab',
  async run(call) {
    const { info, agent } = call;
    await chrome.tabs.update(info.id, { active: true });
    await chrome.windows.update(info.windowId, { focused: true });
    agent.sawActive = info.id;
    await gatherNews(call, false);
    return { sections: ["brought onto the user's screen"] };
  },
};

async function unload({ info, agent }: TabCall): Promise<string> {
  const unloaded = info.discarded ? info : await chrome.tabs.discard(info.id);
  if (!unloaded)
    throw new TabwireError('The tab is pinned, and Chrome will not unload it now. Leave it, or navigate it elsewhere.');
  agent.setBearings({ adrift: true });
  return `tab ${info.id} is pinned, so it was unloaded instead; it is now tab ${unloaded.id}`;
}

async function close(call: TabCall): Promise<Answer> {
  const { tab, info, agent } = call;
  if (tab.dialog && !mayBeSkipped(tab.dialog)) throw new DialogOpen(tab.dialog, agent.scope);
  if (tab.dialog || tab.fate === 'crashed') await (info.pinned ? tab.connection.detach() : goBlank(tab));
  const mayAsk =
    reaches(agent.scope, addressOf(info)) &&
    !isUnloaded(info) &&
    (await tab.connection.attach().then(() => tab.answers(), ignore));
  if (info.pinned) {
    const unsaved =
      mayAsk && (await tab.send('Runtime.evaluate', { expression: HAS_UNSAVED_WORK })).result.value === true;
    if (!unsaved) return { sections: [await unload(call)] };
    tab.dialog = {
      type: 'beforeunload',
      message: '',
      site: addressOf(info),
      repeats: false,
      onAccept: () => unload(call),
    };
  } else {
    chrome.tabs.remove(info.id).catch(ignore);
    // This ends early, with an error, when the tab goes or a dialog opens.
    await tab.until(() => false, CLOSE_MS).catch(ignore);
  }
  if (tab.dialog)
    return {
      sections: [
        `not closed yet; dialog open: ${describeDialog(tab.dialog, agent.scope)}; answer it with handle_dialog`,
      ],
    };
  if (tab.fate !== 'closed')
    throw new TabwireError('The tab did not close; it may be asking the user something. Ask them to look at it.');
  return { sections: [`closed tab ${info.id}`] };
}

export const closeTab: Handler<'close_tab'> = {
  on: 'tab',
  async run(call) {
    const { agent, tab, bearingsBefore = {} } = call;
    await interruptIfStuck(tab, new TabwireError('The page was stuck, and another call has closed its tab.'));
    const answer = await inTurn(call, () => close(call));
    // Closing some other tab leaves the agent where it was.
    const wasHere = (bearingsBefore.current ?? bearingsBefore.lastRead ?? tab.id) === tab.id;
    if (!tab.dialog) agent.setBearings(wasHere ? { adrift: true } : bearingsBefore);
    return answer;
  },
};
