// What an action has done to the page: which work changed it, and how much a person would see.
import { OWN_WORK_EVENT } from '../../shared/page-model.ts';
import { SHOWN_EVENTS, type Shown } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { boxOf, isConnected, isVisible, listen, matches, parentOf, raise, safely, textOf } from './built-ins.ts';
import { forgetSigns, noteSigns } from './busy-signs.ts';
import { notePush } from './conversations.ts';
import { inputSoFar } from './drawing.ts';
import { forgetArrivals, isInShownToast, noteArrivals } from './toasts.ts';
import { currentWork, forgetMoving, HANDOVER_MS, isCaused, noteProgress, now, tracking, type Work } from './work.ts';

/** Changes in a shadow root raise no mutation here. */
const ASK_AGAIN_MS = 100;
const LIVE_REGION = '[aria-live],[role=status],[role=alert]';
const MAX_TEXT_NODES = 3000;

const walkerOf = document.createTreeWalker.bind(document);
let answer: { shown: Shown; at: number } = { shown: 'nothing', at: 0 };

/** As in a closed panel, which an app keeps up to date all the same, or in a line for screen readers. */
function isOutOfSight({ type, target }: MutationRecord): boolean {
  const element = (type === 'characterData' ? parentOf(target) : target) as Element;
  if (!isConnected(element)) return false;
  if (isVisible(element) === false) return getComputedStyle(element).display !== 'contents';
  return matches(element, LIVE_REGION) === true && boxOf(element)?.width === 1;
}

/** What comes at once, and from no server, may be only a first step. A debounce that shows is what typing was for. */
function noteOutcome(work: Work | undefined, isDebounce: boolean): void {
  const { since } = tracking;
  if (since && isDebounce) tracking.outcomeAt = 0;
  else if (since && (work?.kind === 'request' || now() - since > WAIT.shortTimer))
    tracking.outcomeAt ??= Math.max(since, now() - HANDOVER_MS);
}

const leadsNowhere = (record: MutationRecord): boolean => isInShownToast(record.target) || isOutOfSight(record);

const observer = new MutationObserver((records) => {
  if (!tracking.action) return stopNotingEffects();
  const work = currentWork() ?? notePush();
  if (work && !isCaused(work)) return;
  const writes = records.filter(({ type }) => type !== 'attributes');
  tracking.changedAt = now();
  const isDelayed = work?.kind === 'timer' && (work.ms ?? 0) > WAIT.shortTimer && work.loopSince === undefined;
  // Asking has Chrome work out the styles, which is worth it only where a wait depends on the answer.
  const wrote = writes.length > 0 && !((tracking.hasHeard || isDelayed) && safely(() => writes.every(isOutOfSight)));
  if (writes.length > 0) tracking.progressAt = now();
  if (wrote) noteOutcome(work, isDelayed && inputSoFar() === 'typing');
  const doer = noteProgress(wrote ? 'wroteAt' : 'restyledAt', work);
  const isMoving = !wrote && (doer?.kind === 'frame' || doer?.loopSince !== undefined);
  if (isMoving && safely(() => records.every(leadsNowhere))) forgetMoving(doer);
  if (!tracking.loading)
    safely(() => {
      noteSigns(records);
      noteArrivals(writes);
    });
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
  forgetArrivals();
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}

export function stopNotingEffects(): void {
  observer.disconnect();
  forgetSigns();
  forgetArrivals();
}

/** All that a new document has is new, so the page script need not read it. */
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
