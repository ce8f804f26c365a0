// What an action's work does to the page. Whether a person would see it is for the page script to say.
import type { Shown } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { isRendered } from '../visible.ts';
import { find, parentOf, safely, textOf } from './built-ins.ts';
import { forgetSigns, noteSigns } from './busy-signs.ts';
import { notePush } from './conversations.ts';
import { currentWork, isCaused, noteEffect, now, tracking } from './work.ts';

const MAX_TEXT_NODES = 3000;
const WORDLESS = 'canvas,img,svg,video,iframe,input,textarea,button';

const walkerOf = document.createTreeWalker.bind(document);

const observer = new MutationObserver((records) => {
  if (!tracking.action) return stopNotingEffects();
  const work = currentWork() ?? notePush();
  if (work && !isCaused(work)) return;
  const wrote = records.some(({ type }) => type !== 'attributes');
  const doer = noteEffect(wrote ? 'wroteAt' : 'movedAt', work);
  // A clock is no progress: a loop that a load has started, one with slow turns, or one from before the tracker came.
  const isClock = doer?.loopSince !== undefined && (tracking.loading || (doer.ms ?? 0) > WAIT.patience.note);
  if (wrote && doer && !isClock) tracking.wroteAt = now();
  if (!tracking.loading) safely(() => noteSigns(records));
});

export function startNotingEffects(): void {
  forgetSigns();
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}

export function stopNotingEffects(): void {
  observer.disconnect();
  forgetSigns();
}

/** All that a new document has is new, so the page script need not read it. */
export function amountOfText(): Shown {
  const walker = walkerOf(document, NodeFilter.SHOW_TEXT);
  let chars = 0;
  for (let count = 0; count < MAX_TEXT_NODES && chars <= WAIT.emptyPageChars; count++) {
    const node = walker.nextNode();
    if (!node) return chars > 0 ? 'note' : find(document.documentElement, WORDLESS) ? 'look' : 'nothing';
    const { length } = textOf(node)?.trim() ?? '';
    if (length > 0 && isRendered(parentOf(node))) chars += length;
  }
  return 'content';
}
