import { WAIT_FOR_MS } from '../../../protocol/limits.ts';
import { say } from '../../shared/phrase.ts';
import { PageGone, Unresponsive } from '../model/errors.ts';
import type { WaitCondition } from '../model/step.ts';
import { matchesWildcards } from '../model/wildcards.ts';
import type { Pages } from '../page/pages.ts';
import { inEveryMatchingFrame } from '../page/selectors.ts';
import { conditionPhrase } from '../render/step.ts';
import { actionTool } from './tool.ts';

/** Styles, values and other frames change without a mutation in the top document. */
const LOOK_MS = 100;
const NOTICE_SAVE_MS = 800;
const LAST_LOOK_MS = 2000;

async function holds(pages: Pages, { selector, text, url, gone }: WaitCondition): Promise<boolean> {
  const { view } = pages;
  await pages.ready();
  if (url && matchesWildcards(`*${url}*`, view.top.url) === !!gone) return false;
  if (!selector && !text) return !!url || (await (await pages.of()).call('isLoaded'));
  const found = await inEveryMatchingFrame(
    pages,
    selector,
    async (page, query) => (await page.call('isPresent', query, text)) && page.isShown(),
  );
  // Everything is gone from a document that has not been parsed yet.
  return found.includes(true) ? !gone : !!gone && view.loading.stage !== 'parsing';
}

export const waitFor = actionTool<'wait_for'>(
  { doing: 'waiting for the page', startsWithoutPage: ({ loading, wasSilent }) => !!loading.fetching || wasSilent },
  async (action, { timeoutMs = WAIT_FOR_MS, selector, text, url, gone }, call) => {
    const { view, pages } = action;
    const restored = (given: string | undefined, form: 'text' | 'url') =>
      given && call.restore(given, new URL(view.info.url || 'about:blank').origin, form);
    const condition = { selector, gone, text: restored(text, 'text'), url: restored(url, 'url') };
    const deadline = performance.now() + timeoutMs;
    const left = () => Math.max(0, deadline - performance.now());
    const leaving = () => !!view.loading.fetching;
    const unlessGone = (error: unknown) => {
      if (!(error instanceof PageGone || error instanceof Unresponsive)) throw error;
    };
    const isBare = !selector && !text && !url;
    if (isBare && action.canResume) {
      await action.begin('resume');
      action.record({ kind: 'wait', condition, resumed: true });
      return { wait: { isResumed: true, maxMs: timeoutMs } };
    }
    await action.begin('watch');
    // With nothing else to wait for, the agent has most likely saved a file a moment ago.
    if (isBare && !action.followsUpdate) await view.code.awaitSave(Math.min(NOTICE_SAVE_MS, left()));
    do {
      if (!(await view.until(() => !leaving(), left()))) break;
      if (await view.askUnless(holds(pages, condition).catch(unlessGone), leaving, Math.max(left(), LAST_LOOK_MS)))
        return void action.record({ kind: 'wait', condition });
      await pages.nextChange(LOOK_MS, leaving, left());
    } while (left() > 0);
    return {
      failure: say`Gave up after ${timeoutMs} ms of waiting for ${conditionPhrase(condition)}. What happened meanwhile follows; wait longer with timeoutMs.`,
    };
  },
);
