// The tracker follows the work that an action causes. It runs in the page's world, and only while an agent drives the
// tab. The page can tamper with it, so it is trusted only with what the page decides anyway: when it is done,
// which elements listen, and what was drawn on.
import { peek } from '../../shared/inert.ts';
import { CHANNEL_VERSION, send } from '../world-channel.ts';
import { trackListeners } from './added-listeners.ts';
import { trackAsyncApis } from './async-apis.ts';
import { hearWhileTracking, listen, stopListening } from './built-ins.ts';
import { trackCanvases } from './canvas-strokes.ts';
import { offerClipboardCalls } from './clipboard-calls.ts';
import { forgetRequestStacks, requestStack, trackFetches } from './fetches.ts';
import { trackHydration } from './hydration.ts';
import { stopNotingInput, trackInput } from './input.ts';
import { rewriteLocalhostAddresses } from './localhost-addresses.ts';
import { forgetLongTasks, stopTrackingLongTasks, trackLongTasks } from './long-tasks.ts';
import { beginLooking, look, nextActivity } from './look.ts';
import { trackMessages } from './messages.ts';
import { stopNotingMutations } from './mutations.ts';
import { unpatchAll } from './patch.ts';
import { trackPrompts } from './prompt-calls.ts';
import { trackTimers } from './timers.ts';
import { beginAction, currentWork, endAction, isCaused, now, tracking } from './work.ts';

const KEY = Symbol.for('tabwire.tracker');
/** The tracker came after the page's scripts, which may have kept the browser's unwrapped functions. */
const late = document.documentElement !== null;

const tracker = {
  /** Gives the count of activity, like `activity`. */
  begin(): number {
    beginAction(false);
    beginLooking();
    forgetRequestStacks();
    forgetLongTasks();
    return tracking.activity;
  },
  look: (isTop: boolean) => look(late, isTop),
  nextActivity,
  activity: () => tracking.activity,
  /** The agent has its reply, but the work that is still open goes on being tracked. */
  leaveOpen(): void {
    tracking.hasReplied = true;
    stopNotingInput();
  },
  /** The agent goes on waiting for the same action. */
  resume: () => forgetLongTasks(now()),
  requestStack,
  end(): void {
    endAction();
    stopNotingInput();
    stopNotingMutations();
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

// A tracker can outlive an update of the extension, and would not understand the new page script.
if (KEY in window && peek(peek(window, KEY), 'channelVersion') !== CHANNEL_VERSION) send('let-go');

// In a frame that is sandboxed without scripts, no timer would ever end a wait.
if (!(KEY in window) && !matchMedia('(scripting: none)').matches) {
  Object.defineProperty(window, KEY, { value: { ...tracker, channelVersion: CHANNEL_VERSION }, configurable: true });
  trackTimers();
  trackFetches();
  trackAsyncApis();
  rewriteLocalhostAddresses();
  trackMessages();
  trackInput();
  trackHydration();
  trackLongTasks();
  trackCanvases(late);
  trackListeners(late);
  trackPrompts(() => (tracking.hasReplied ? isCaused(currentWork()) : tracking.action !== 0));
  // Patched last, so a read that the agent's clipboard answers is not reported as a prompt.
  offerClipboardCalls();
  hearWhileTracking('let-go', tracker.remove);
  // Nothing reaches a page in the back-forward cache. If it comes back to a driven tab, it is given a new tracker.
  const keepOutOfCache = (event: Event) =>
    event.isTrusted && (event as PageTransitionEvent).persisted && tracker.remove();
  listen(window, 'pagehide', keepOutOfCache, { capture: true });
  // Loading counts as an action, so all of a new document's work is tracked until the worker ends it.
  if (document.readyState === 'loading') beginAction(true);
}
