import { ignore } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { WAIT_FOR_MS } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { clip, quote } from '../../shared/text.ts';
import { actionTool } from '../action/action.ts';
import { giveScreenBack } from '../agents/screen.ts';
import { inEveryFrame, isFrameShown, pageOf } from '../page/page.ts';
import { PageGone } from '../tab/cdp.ts';
import { describeDialog } from '../tab/dialogs.ts';
import { type Tab, Unresponsive } from '../tab/tab.ts';
import { matchesWildcards } from '../tab/wildcards.ts';

/** Styles, values and other frames change without a mutation in the top document. */
const LOOK_MS = 100;

async function holds(tab: Tab, { selector, text, url, gone }: ToolArgs<'wait_for'>): Promise<boolean> {
  await tab.ready();
  if (url && matchesWildcards(`*${url}*`, tab.top.url) === !!gone) return false;
  if (!selector && !text) return !!url || (await (await pageOf(tab)).call('isLoaded'));
  const found = await inEveryFrame(
    tab,
    async (page) => (await page.call('isPresent', selector, text)) && isFrameShown(page),
  );
  // Everything is gone from a document that has not been parsed yet.
  return found.includes(true) ? !gone : !!gone && tab.loading.stage !== 'parsing';
}

function conditionOf({ selector, text, url, gone }: ToolArgs<'wait_for'>): string {
  const parts = Object.entries({ text, selector, URL: url }).flatMap(([kind, value]) =>
    value ? `${kind} ${quote(clip(value, 200))}` : [],
  );
  return parts.length > 0 ? `${parts.join(' and ')}${gone ? ' to go' : ''}` : 'the page to load';
}

export const waitFor = actionTool<'wait_for'>(async (action, args) => {
  const { tab } = action;
  const { timeoutMs = WAIT_FOR_MS } = args;
  const deadline = performance.now() + timeoutMs;
  const left = () => Math.max(0, deadline - performance.now());
  const leaving = () => !!tab.loading.fetching;
  const unlessGone = (error: unknown) => {
    if (!(error instanceof PageGone || (error instanceof Unresponsive && leaving()))) throw error;
  };
  await action.beginOutside();
  if (!leaving()) await tab.askUnless(action.begin(true).catch(unlessGone), leaving);
  do {
    if (!(await tab.until(() => !leaving(), left()))) break;
    if (await tab.askUnless(holds(tab, args).catch(unlessGone), leaving, Math.max(left(), 2000))) {
      action.summary = `waited for ${conditionOf(args)}`;
      return;
    }
    await tab.askUnless(
      pageOf(tab)
        .then((page) => page.call('nextChange', LOOK_MS))
        .catch(ignore),
      leaving,
      left(),
    );
  } while (left() > 0);
  action.failure = `Gave up after ${timeoutMs} ms of waiting for ${conditionOf(args)}. What happened meanwhile follows; wait longer with timeoutMs.`;
});

export const handleDialog = actionTool<'handle_dialog'>(async (action, { accept, text }) => {
  const { tab } = action;
  const { dialog } = tab;
  if (!dialog)
    throw new TabwireError(
      'No dialog is open in this tab. A dialog that the page draws itself is answered with click.',
    );
  await action.beginOutside();
  tab.dialog = undefined;
  action.summary = `${accept ? 'accepted' : 'dismissed'} ${describeDialog(dialog, tab.scope)}`;
  if (dialog.onAccept) {
    if (accept) await dialog.onAccept();
    return;
  }
  const answer = { accept, promptText: text ?? dialog.defaultText };
  await tab.connection.root.send('Page.handleJavaScriptDialog', answer).catch(ignore);
  if (dialog.type !== 'beforeunload') return;
  // Chrome brought the tab to the front to ask.
  if (dialog.tookScreen) giveScreenBack(tab.id).catch(ignore);
  if (accept) tab.loading.expect(1000);
});
