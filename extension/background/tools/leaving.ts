// Before a page is left or closed: it must get to ask its leave-page question, or the user's work may be lost.
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import type { TabView } from '../access/tab-view.ts';
import { DialogOpen } from '../cdp/dialogs.ts';
import { mayBeSkipped } from '../model/dialog.ts';
import { isUnloaded } from '../model/tab-info.ts';
import type { TabCall } from './tool.ts';

/** How long a busy page of the user's is waited for. */
const BUSY_MS = 10_000;
const MAX_ALERTS = 5;

function stuckError(): TabwireError {
  return new TabwireError(
    "The page is stuck, or keeps showing dialogs, so it cannot ask whether to leave. It is the user's tab and unsaved work may be lost, so nothing was done. Try again, ask the user, or go ahead with force: true.",
  );
}

/** Answers the alerts that hold the page up, and waits for it. Undefined if Chrome does not let the debugger attach. */
async function waitForPage(view: TabView): Promise<true | undefined> {
  if (!(await view.attach().then(() => true, ignore))) return undefined;
  for (let alerts = 0; alerts <= MAX_ALERTS; alerts++) {
    const { dialog } = view;
    if (dialog && (dialog.type !== 'alert' || dialog.outOfReach))
      throw dialog.repeats ? stuckError() : new DialogOpen(dialog);
    if (dialog) await view.dialogs.answer(true);
    try {
      if (await view.askUnless(view.answers(BUSY_MS), () => false, BUSY_MS)) return true;
      break;
    } catch (error) {
      if (!(error instanceof DialogOpen)) throw error;
    }
  }
  throw stuckError();
}

/** Cancels open sign-in prompts. They hold up only their requests, so the page can still be asked whether to leave. */
async function dropSignIns(view: TabView): Promise<void> {
  if (view.loading.fetching) await view.sendToBrowser('Page.stopLoading').catch(ignore);
  while (view.dialog?.type === 'sign-in' && !view.dialog.outOfReach) await view.dialogs.answer(false);
}

/**
 * Takes the tab's turn, and says whether the page answers. If it does not, it may be left without asking:
 * it has crashed or is unloaded, only agents have used it, or `force` was given.
 */
export async function takeTurnToLeave(tab: TabCall, force: boolean | undefined, interruption: Error): Promise<boolean> {
  const { view } = tab;
  const mayGoUnasked = () => !!force || tab.call.browser.isUntouchedByUser(view.info);
  if (mayGoUnasked()) await tab.interruptIfStuck(interruption);
  await tab.takeTurn();
  if (view.dialog?.type === 'sign-in') await dropSignIns(view);
  const { dialog } = view;
  if (dialog && !force && !mayBeSkipped(dialog)) throw new DialogOpen(dialog);
  if (view.loading.fetching) await view.sendToBrowser('Page.stopLoading').catch(ignore);
  if (!view.isOpen || isUnloaded(view.info) || view.state !== 'alive') return false;
  if (!mayGoUnasked()) return !!(await waitForPage(view));
  return !dialog && !!(await view.attach().then(() => view.answers(), ignore));
}
