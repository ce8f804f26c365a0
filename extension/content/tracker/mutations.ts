// Credits each mutation of the page to the work that made it. The page script judges whether a person would see it.
import type { Shown } from '../../shared/waiting/facts.ts';
import { WAIT } from '../../shared/waiting/numbers.ts';
import { isRendered } from '../visible.ts';
import { find, parentOf, safely, textOf } from './built-ins.ts';
import { forgetSigns, noteSigns } from './busy-signs.ts';
import { notePush } from './messages.ts';
import { currentWork, isCaused, noteEffect, now, tracking } from './work.ts';

const MAX_TEXT_NODES = 3000;
const WORDLESS = 'canvas,img,svg,video,iframe,input,textarea,button';

const walkerOf = document.createTreeWalker.bind(document);

const observer = new MutationObserver((records) => {
  if (!tracking.action) return stopNotingMutations();
  const work = currentWork() ?? notePush();
  if (work && !isCaused(work)) return;
  const wrote = records.some(({ type }) => type !== 'attributes');
  const cause = noteEffect(wrote ? 'wroteAt' : 'movedAt', work);
  // A ticking clock is no progress. It is a loop that began with the page's load, or one that repeats slowly.
  const isClock = cause?.loopSince !== undefined && (tracking.loading || (cause.ms ?? 0) > WAIT.patience.note);
  if (wrote && cause && !isClock) tracking.wroteAt = now();
  if (!tracking.loading) safely(() => noteSigns(records));
});

export function startNotingMutations(): void {
  forgetSigns();
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
}

export function stopNotingMutations(): void {
  observer.disconnect();
  forgetSigns();
}

/** How much a new document shows. All of it is new, so the page script is not needed for a comparison. */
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
