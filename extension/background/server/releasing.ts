// Lets go of tabs that agents have left alone, or may no longer have.

import { TabwireError } from '../../../protocol/errors.ts';
import { ALL_TABS } from '../../../protocol/wire.ts';
import { Foreground } from '../cdp/foreground.ts';
import type { Tab } from '../cdp/tab.ts';
import type { Turns } from './turns.ts';
import type { WorkerParts } from './worker-parts.ts';

/**
 * Long enough for an agent's next call, so that the other extension's frame is not reloaded between every two calls.
 */
const BETWEEN_CALLS_MS = 10_000;
/** The page may report an agent's last input just after its call has ended. */
const AGENT_INPUT_MS = 100;

/**
 * Another extension's frame, such as a password manager's, is taken out of a page while the debugger is attached.
 * So such a tab is let go early, to give the frame back.
 */
function giveBackForeignFrames(tab: Tab, turns: Turns): void {
  const { ports } = tab.connection;
  let userInputAt = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isInUse = () => !!turns.holder(tab.id) || tab.readers > 0;
  const look = () => {
    if (!ports.hasFramesAside || isInUse() || tab.dialogs.open) return;
    const userIsThere = userInputAt > tab.lastUsedAt;
    // With mocks or emulation, the debugger detaches only once the user works in the tab. The next call applies them
    // again.
    if (tab.plugins.describe().length > 0) return void (userIsThere && tab.connection.detach());
    const waitMs = tab.lastUsedAt + BETWEEN_CALLS_MS - Date.now();
    if (userIsThere || !tab.plugins.has(Foreground) || waitMs <= 0) void tab.release();
    else lookIn(waitMs);
  };
  const lookIn = (ms: number) => {
    clearTimeout(timer);
    if (ports.hasFramesAside) timer = setTimeout(look, ms);
  };

  tab.callEnded.listen(() => lookIn(0));
  // A call that reads the journal may have attached and not yet be counted in `readers`.
  ports.frameSetAside.listen(() => lookIn(userInputAt > tab.lastUsedAt ? 0 : BETWEEN_CALLS_MS));
  ports.input.listen(() => {
    if (isInUse() || Date.now() - tab.lastUsedAt < AGENT_INPUT_MS) return;
    userInputAt = Date.now();
    look();
  });
}

const IDLE_MS = 3 * 60_000;

export function followReleases({ tabs, turns, policy, store, agents, workspaces }: WorkerParts): void {
  const isHidden = (url: string) => policy.judge(ALL_TABS, url).reach === 'hidden';
  const isNeeded = (tab: Tab) =>
    !!turns.holder(tab.id) || tab.readers > 0 || !!tab.dialogs.open || tab.plugins.describe().length > 0;
  const releaseWhenIdle = (tab: Tab) => {
    let timer: ReturnType<typeof setInterval> | undefined;
    const look = () => {
      // A tab that Chrome has detached from still has the page scripts in it.
      if (tab.state === 'closed' || (!tab.connection.attached && tab.agents.size === 0)) {
        clearInterval(timer);
        timer = undefined;
      } else if (!isNeeded(tab) && Date.now() - tab.lastUsedAt > IDLE_MS) void tab.release();
    };
    tab.connection.sessionStarted.listen(() => {
      timer ??= setInterval(look, IDLE_MS / 6);
    });
  };
  tabs.added.listen((tab) => {
    releaseWhenIdle(tab);
    giveBackForeignFrames(tab, turns);
    // Chrome would let the debugger follow the tab even into Tabwire's own pages.
    tab.connection.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId && isHidden(frame.unreachableUrl ?? frame.url)) void tab.release('at once');
    });
  });
  agents.left.listen((agentId) => {
    for (const tab of tabs.all) void tab.leave(agentId);
    for (const { id } of workspaces.all) if (!agents.all.some(({ scope }) => scope.id === id)) workspaces.ungroup(id);
  });
  workspaces.takenBack.listen((tabId) => {
    turns.holder(tabId)?.interrupt(new TabwireError('The user took this tab back. Ask them before you go on.'));
    void tabs.existing(tabId)?.release();
  });
  store.onChange(() => {
    for (const agent of agents.all) agent.noteApprovals(store.current.approvedFolders);
    workspaces.useGroups(store.current.enabled && store.current.tabGroups);
    if (store.current.paused || !store.current.enabled) return void tabs.releaseAll();
    for (const tab of tabs.all) if (tab.frames.top && isHidden(tab.frames.top.url)) void tab.release();
  });
}
