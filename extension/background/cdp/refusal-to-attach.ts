// Why Chrome keeps the debugger out of a tab, and what can be done.
import browser from 'webextension-polyfill';
import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { WarningPage } from '../model/errors.ts';

const TELL_THE_USER =
  'Tell the user: chrome://policy lists the policies, and only their administrator can change them.';

/** `reason` is Chrome's own message. */
export async function refusalToAttach(tabId: number, reason: string): Promise<TabwireError> {
  if (/restricted by policy/.test(reason)) {
    return new TabwireError(
      `This browser is managed, and its policy forbids the debugging by which agents work in tabs (${reason}). No reload or other tab helps. ${TELL_THE_USER}`,
    );
  }
  if (!WarningPage.REFUSAL.test(reason))
    return new TabwireError(
      `Chrome does not let agents into this tab (${reason}). Reload it with navigate, or use another tab.`,
    );
  // Chrome has the same words for a warning page, which follows a failed load, and for this policy.
  const frame = await browser.webNavigation.getFrame({ tabId, frameId: 0 }).catch(ignore);
  if (frame?.errorOccurred !== false) return new WarningPage();
  return new TabwireError(
    `Chrome does not let agents into this tab. If it is the same in another, the browser is managed and its policy DeveloperToolsAvailability forbids debugging. ${TELL_THE_USER}`,
  );
}
