// How a script acts on an element: it finds it anew for each attempt, until the element is usable or the time is up.
import { ignore } from '../../../../protocol/async.ts';
import { Refusal } from '../../../shared/refusal.ts';
import type { Action } from '../../actions/action.ts';
import { DialogOpen } from '../../cdp/dialogs.ts';
import type { Target } from '../../page/target.ts';
import { type FoundElement, findOne, type LocatorArgs } from './locating.ts';
import type { ScriptTab } from './script-tab.ts';
import { msLeft, NotYet, type StepTiming } from './step.ts';

/** An element that stays unusable for so long is looked up again, since the locator may mean another by then. */
const ATTEMPT_MS = 400;

/** `act` sends the input as one step. It may say `NotYet` only if it has sent none. */
export function actOn<T>(
  tab: ScriptTab,
  timing: StepTiming,
  locator: LocatorArgs,
  mustBeVisible: boolean,
  act: (found: FoundElement) => Promise<T | NotYet>,
): Promise<T> {
  const attempt = async () => {
    const found = await findOne(tab, locator, mustBeVisible);
    if (found instanceof NotYet) return found;
    const [began, sentBefore] = [performance.now(), tab.stepsSent];
    const usableMs = Math.min(ATTEMPT_MS, msLeft(timing));
    try {
      return await act({ ...found, usableMs });
    } catch (error) {
      if (tab.stepsSent > sentBefore || !(error instanceof Refusal) || error instanceof DialogOpen) throw error;
      const wasBlocked = performance.now() - began >= usableMs;
      if (!wasBlocked && (await found.page.call('identify', found.id, true).catch(ignore))) throw error;
      return new NotYet(() => error.phrase);
    }
  };
  return tab.inTurn(timing, () => tab.retry(timing, attempt));
}

/** Keeps what the page copies off the user's clipboard. For aimed input the guard does that. */
export async function divertClipboard({ pages }: Action, keys = 0): Promise<void> {
  await pages.inEvery((page) => page.call('divertClipboard', keys));
}

/** For input that is aimed at no element, and so has no guard. */
export async function beginRawInput(action: Action, keys = 0): Promise<void> {
  await Promise.all([action.begin(), divertClipboard(action, keys)]);
}

/** Has a tool that `work` runs take these elements for their selectors. */
export async function withTargets<T>({ pages }: ScriptTab, targets: Target[], work: () => Promise<T>): Promise<T> {
  pages.locate = async (selector) => targets.find((target) => target.selector === selector) as Target;
  try {
    return await work();
  } finally {
    pages.locate = undefined;
  }
}
