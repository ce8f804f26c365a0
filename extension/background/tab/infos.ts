// Chrome's facts about a tab, kept until it says that they have changed. Asking twice a call would be a third of a quick call's time.
import { ignore } from '../../../protocol/async.ts';

const infos = new Map<number, Promise<chrome.tabs.Tab | undefined>>();
const forget = (tabId: number): void => void infos.delete(tabId);
let listening = false;

/** Not before it is needed, or Chrome would wake the worker for every tab's title while the bridge is off. */
function listen(): void {
  listening = true;
  const { onUpdated, onRemoved, onAttached, onReplaced, onActivated } = chrome.tabs;
  for (const event of [onUpdated, onRemoved, onAttached]) event.addListener(forget);
  for (const event of [onReplaced, onActivated]) event.addListener(() => infos.clear());
}

export async function infoOf(tabId: number): Promise<chrome.tabs.Tab | undefined> {
  if (!listening) listen();
  const asked = infos.get(tabId) ?? chrome.tabs.get(tabId).catch(ignore);
  infos.set(tabId, asked);
  const info = await asked;
  // A tab on its way somewhere changes without a word.
  if (info?.status !== 'complete') forget(tabId);
  return info && { ...info };
}
