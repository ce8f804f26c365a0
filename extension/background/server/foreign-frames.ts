// Lets go of a tab early while it is missing another extension's frame, which cannot come back until the debugger goes.
import { Foreground } from '../cdp/foreground.ts';
import type { Tab } from '../cdp/tab.ts';
import type { Turns } from './turns.ts';

/** Long enough for an agent's next call, so that the frame is not loaded anew between any two. */
const BETWEEN_CALLS_MS = 10_000;
/** Word of an agent's own last input may come just after its call. */
const OWN_INPUT_MS = 100;

export function giveBackForeignFrames(tab: Tab, turns: Turns): void {
  const { ports } = tab.connection;
  let userInputAt = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isInUse = () => !!turns.holder(tab.id) || tab.readers > 0;
  const look = () => {
    if (!ports.hasFramesAside || isInUse() || tab.dialogs.open) return;
    const userIsThere = userInputAt > tab.lastUsedAt;
    // Mocks and emulation give way only to the user, and are applied again at the next call.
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
  // A read that has only just attached has yet to count itself.
  ports.frameSetAside.listen(() => lookIn(userInputAt > tab.lastUsedAt ? 0 : BETWEEN_CALLS_MS));
  ports.input.listen(() => {
    if (isInUse() || Date.now() - tab.lastUsedAt < OWN_INPUT_MS) return;
    userInputAt = Date.now();
    look();
  });
}
