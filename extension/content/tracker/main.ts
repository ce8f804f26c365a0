// The tracker: follows the work that an action caused. It is in a page's own world only while
// an agent drives the tab. The page can tamper with it, so it is relied on only for what the page decides
// anyway: when it is done, what listens, and what was drawn on.
import { LET_GO_EVENT } from '../../shared/tether.ts';
import { listen, stopListening } from './built-ins.ts';
import { trackCanvases } from './canvases.ts';
import { offerClipboardCalls } from './clipboard.ts';
import { trackConversations } from './conversations.ts';
import { stopNotingInput, trackDrawing } from './drawing.ts';
import { stopNotingEffects } from './effects.ts';
import { trackHydration } from './hydration.ts';
import { trackListeners } from './listeners.ts';
import { forgetLongTasks, stopTrackingLongTasks, trackLongTasks } from './long-tasks.ts';
import { beginLooking, look, nextActivity } from './look.ts';
import { keepAddressesInOwnSite } from './own-site.ts';
import { unpatchAll } from './patch.ts';
import { trackPrompts } from './prompts.ts';
import { trackRequests } from './requests.ts';
import { forgetSenders, senderOf } from './senders.ts';
import { trackTimers } from './timers.ts';
import { beginAction, currentWork, endAction, isCaused, now, tracking } from './work.ts';

const KEY = Symbol.for('tabwire.tracker');
/** The page's scripts ran first and may hold the original timers. */
const late = document.documentElement !== null;

const tracker = {
  begin(): number {
    beginAction(false);
    beginLooking();
    forgetSenders();
    forgetLongTasks();
    return tracking.activity;
  },
  look: (isTop: boolean) => look(late, isTop),
  nextActivity,
  activity: () => tracking.activity,
  leaveOpen(): void {
    tracking.hasReplied = true;
    stopNotingInput();
  },
  /** The agent goes on waiting for the same action. */
  resume: () => forgetLongTasks(now()),
  senderOf,
  end(): void {
    endAction();
    stopNotingInput();
    stopNotingEffects();
  },
  remove(): void {
    tracker.end();
    unpatchAll();
    stopListening();
    stopTrackingLongTasks();
    Reflect.deleteProperty(window, KEY);
  },
};

export type TrackerApi = typeof tracker;

// In a frame that is sandboxed without scripts, no timer would ever end a wait.
if (!(KEY in window) && !matchMedia('(scripting: none)').matches) {
  Object.defineProperty(window, KEY, { value: tracker, configurable: true });
  trackTimers();
  trackRequests();
  keepAddressesInOwnSite();
  offerClipboardCalls();
  trackConversations();
  trackDrawing();
  trackHydration();
  trackLongTasks();
  trackCanvases(late);
  trackListeners(late);
  trackPrompts(() => (tracking.hasReplied ? isCaused(currentWork()) : tracking.action !== 0));
  listen(window, LET_GO_EVENT, tracker.remove, {});
  // Nothing reaches a page in the back-forward cache. If it comes back to a driven tab, it is given a new tracker.
  const keepOutOfCache = (event: Event) =>
    event.isTrusted && (event as PageTransitionEvent).persisted && tracker.remove();
  listen(window, 'pagehide', keepOutOfCache, { capture: true });
  // A document is all caused until it is first quiet.
  if (document.readyState === 'loading') beginAction(true);
}
