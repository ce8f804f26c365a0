// Before a page is left or closed.
import { ignore } from '../../../protocol/async.ts';
import { DialogOpen } from '../cdp/dialogs.ts';
import { mayBeSkipped } from '../model/dialog.ts';
import { isUnloaded } from '../model/tab-info.ts';
import type { TabCall } from './tool.ts';

/** Whether the page answers, and so can ask its leave-page question. */
export async function canAskPage({ view }: TabCall): Promise<boolean> {
  const { dialog } = view;
  if (dialog && !mayBeSkipped(dialog)) throw new DialogOpen(dialog);
  if (view.loading.fetching) await view.sendToBrowser('Page.stopLoading').catch(ignore);
  if (!view.isOpen || isUnloaded(view.info) || dialog || view.state !== 'alive') return false;
  return !!(await view.attach().then(() => view.answers(), ignore));
}
