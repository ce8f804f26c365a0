// What an action has done to the page: which work changed it, and how much a person would see.
import { OWN_WORK_EVENT } from '../../shared/page-model.ts';
import { SHOWN_EVENTS, type Shown } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { isVisible, listen, parentOf, raise, textOf } from './built-ins.ts';
import { forgetSigns, noteSigns } from './busy-signs.ts';
import { notePush } from './conversations.ts';
import { currentWork, isCaused, noteProgress, now, tracking } from './work.ts';

/** Changes in a shadow root raise no mutation here. */
const ASK_AGAIN_MS = 100;
const MAX_TEXT_NODES = 3000;

const walkerOf = document.createTreeWalker.bind(document);
let answer: { shown: Shown; at: number } = { shown: 'nothing', at: 0 };

const observer = new MutationObserver((records) => {
  if (!tracking.action) return stopNotingEffects();
  const work = currentWork() ?? notePush();
  if (work && !isCaused(work)) return;
  const wrote = records.some(({ type }) => type !== 'attributes');
  tracking.changedAt = now();
  if (wrote) tracking.progressAt = now();
  noteProgress(wrote ? 'wroteAt' : 'restyledAt', work);
  try {
    if (!tracking.loading) noteSigns(records);
  } catch {
    // The page has broken a built-in.
  }
  tracking.wake();
});

export function tellOfOwnWork(): void {
  const answer = (event: Event) => {
    const work = currentWork();
    // A clock that a new page has started counts as caused until the next action.
    const isClock = work?.isInterval && work.loopSince !== undefined;
    if (!tracking.action || (work && !isCaused(work)) || isClock) event.preventDefault();
  };
  listen(window, OWN_WORK_EVENT, answer, { capture: true });
}

export function startNotingEffects(): void {
  answer = { shown: 'nothing', at: 0 };
  forgetSigns();
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}

export function stopNotingEffects(): void {
  observer.disconnect();
  forgetSigns();
}

/** A new document has no page script yet, and all that it has is new. */
function amountOfText(): Shown {
  const walker = walkerOf(document, NodeFilter.SHOW_TEXT);
  let chars = 0;
  for (let count = 0; count < MAX_TEXT_NODES && chars <= WAIT.emptyPageChars; count++) {
    const node = walker.nextNode();
    if (!node) return chars > 0 ? 'note' : 'nothing';
    const { length } = textOf(node)?.trim() ?? '';
    if (length > 0 && isVisible(parentOf(node))) chars += length;
  }
  return 'content';
}

export function shown(): Shown {
  const isFresh = answer.at > tracking.changedAt && now() - answer.at < ASK_AGAIN_MS;
  if (answer.shown === 'content' || isFresh) return answer.shown;
  const amounts = ['content', 'note'] as const;
  const amount = tracking.loading ? amountOfText() : amounts.find((each) => raise(SHOWN_EVENTS[each]));
  answer = { shown: amount ?? 'nothing', at: now() };
  return answer.shown;
}
