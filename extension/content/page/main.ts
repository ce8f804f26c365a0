// The page script. It runs in the extension's isolated world of each frame that an agent drives,
// where closed shadow roots open and the page cannot have replaced the built-ins.

import { TabwireError } from '../../../protocol/errors.ts';
import type { Point } from '../../shared/page-model.ts';
import { own, type Phrase } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { runAxe } from './audit/accessibility.ts';
import { layoutFaults } from './audit/layout-faults.ts';
import * as widths from './audit/widths.ts';
import {
  beginChanges,
  endChanges,
  focusMovedFor,
  forgetAgent,
  markSeen,
  takeChanges,
  takeChangesOrNewElements,
} from './changes/changes.ts';
import { beginShowing, endShowing, pauseShowing, shownSoFar } from './changes/visible-progress.ts';
import { boxOf, toInner, toOuter } from './dom/geometry.ts';
import { elementOf, findElement, idOf } from './dom/ids.ts';
import { nextFrame } from './dom/timing.ts';
import { isElement } from './dom/tree.ts';
import { isInView, isShown } from './dom/visibility.ts';
import * as baselines from './edits/baselines.ts';
import { whatWasFound } from './export/assertions.ts';
import { beginOutcomes, chooseOutcomes, stableNumbers } from './export/outcomes.ts';
import { frameLocator, specTargetOf } from './export/targets.ts';
import { type AimOptions, aim, elementAtPoint } from './input/aim.ts';
import { armGuard, disarmGuard, pointerHasMissed } from './input/click-guard.ts';
import * as clipboard from './input/clipboard.ts';
import * as fields from './input/fields.ts';
import * as keyGuard from './input/key-guard.ts';
import * as pointerOverlay from './input/pointer-overlay.ts';
import * as scrolling from './input/scrolling.ts';
import * as selectOptions from './input/select-options.ts';
import * as textSelection from './input/text-selection.ts';
import * as upload from './input/upload.ts';
import { closestTo } from './locate/closest.ts';
import * as locatorMethods from './locate/locator-methods.ts';
import { isPresent, linesLike, matchIds, matchSelector } from './locate/query.ts';
import { readArticle } from './read/article.ts';
import { identify, pickedItem } from './read/items.ts';
import * as measurements from './read/measurements.ts';
import {
  hearOfListeners,
  isWhollySearched,
  markListeners,
  noteSearched,
  takeUnsearched,
} from './read/pointer-listeners.ts';
import { type FoundSecrets, findSecrets, SECRETS_KEY, takeSecrets } from './read/secrets.ts';
import { type ListingOptions, listedInView, listedLines, outline } from './read/snapshot.ts';
import { keepWatching, nextChange, onStop, stopWatching } from './read/watcher.ts';

/** What the worker can call, by folder. List a method that is safe to run twice in background/page/repeatable.ts. */
const api = {
  // dom/
  idOfNode: (node: unknown) => (isElement(node) ? idOf(node) : undefined),
  isShown: (id: number) => !!findElement(id) && isShown(elementOf(id)),
  isInView: (id: number) => isInView(elementOf(id).getBoundingClientRect()),
  isLoaded: () => document.readyState === 'complete',
  box: (id: number) => boxOf(elementOf(id)),
  toInner: (id: number, point: Point) => toInner(elementOf(id), point),
  toOuter: (id: number, point: Point) => toOuter(elementOf(id), point),
  /** Where the visible part lies in the layout viewport, which differs on a zoomed mobile page. */
  visualOffset: () => ({ x: visualViewport?.offsetLeft ?? 0, y: visualViewport?.offsetTop ?? 0 }),
  nextFrame,

  // read/
  ...measurements,
  outline: (options: ListingOptions) => outline(options, markSeen),
  /** Lists nothing while the worker must first search the page for listeners. */
  outlineOrUnsearched: (options: ListingOptions) =>
    isWhollySearched() ? outline(options, markSeen) : ('unsearched' as const),
  listedInView,
  listedLines,
  readArticle,
  identify,
  pickedItem,
  findSecrets,
  takeUnsearched: (wholeDocument: boolean) => takeUnsearched(wholeDocument).map(idOf),
  markListeners: (...nodes: unknown[]) => markListeners(nodes),
  noteSearched,
  nextChange,
  stopWatching,

  // changes/
  beginChanges(...args: Parameters<typeof beginChanges>) {
    beginChanges(...args);
    beginOutcomes(args[1]);
    beginShowing();
  },
  endChanges() {
    pauseShowing();
    clipboard.endDiversion();
    endChanges();
  },
  takeChanges,
  takeChangesOrNewElements,
  focusMovedFor,
  forgetAgent,
  beginShowing,
  shownSoFar,

  // input/
  ...clipboard,
  ...fields,
  ...keyGuard,
  ...pointerOverlay,
  ...scrolling,
  ...selectOptions,
  ...textSelection,
  ...upload,
  aim(id: number, options: AimOptions) {
    const found = aim(id, options);
    if (options.guard && 'point' in found) armGuard(id);
    return found;
  },
  elementAtPoint,
  armGuard,
  disarmGuard,
  pointerHasMissed,

  // locate/
  ...locatorMethods,
  matchIds,
  matchSelector,
  isPresent,
  linesLike,
  closestTo,

  // audit/
  ...widths,
  layoutFaults,
  runAxe,

  // export/
  specTargetOf,
  frameLocator,
  chooseOutcomes,
  stableNumbers,
  whatWasFound,

  // edits/
  ...baselines,
};

onStop(disarmGuard, endChanges, endShowing, upload.dropStagedFiles, clipboard.keyDownWasTaken, clipboard.endDiversion);

export type PageApi = typeof api;

export interface PageAnswer<Value> {
  value?: Value;
  refusal?: Phrase;
  fault?: Pick<Error, 'name' | 'message' | 'stack'>;
  secrets?: FoundSecrets;
  secretsKey?: string;
}

/** These must not start the watching again, nor take secrets, since nobody reads their answers. */
const CLEANUPS: (keyof PageApi)[] = [
  'dropStagedFiles',
  'endChanges',
  'endKeys',
  'erasePointer',
  'forgetAgent',
  'stopBaseline',
  'stopWatching',
];

function failureOf(error: unknown): PageAnswer<never> {
  if (error instanceof TabwireError) return { refusal: error instanceof Refusal ? error.phrase : own(error.message) };
  const { name, message, stack } = error instanceof Error ? error : new Error(`${error}`);
  return { fault: { name, message, stack } };
}

const pageScript = {
  /** Tells this document from the next one in the same frame. */
  documentKey: crypto.getRandomValues(new Uint32Array(2)).join('-'),
  element: elementOf,
  /** Answers in JSON text, which crosses the debugger far faster than an object does. */
  async call(method: keyof PageApi, args: unknown[]): Promise<string> {
    let answer: PageAnswer<unknown>;
    try {
      if (!CLEANUPS.includes(method)) {
        keepWatching();
        hearOfListeners();
      }
      answer = { value: await (api[method] as (...given: unknown[]) => unknown)(...args) };
    } catch (error) {
      answer = failureOf(error);
    }
    const watched = !CLEANUPS.includes(method) && { secrets: takeSecrets(), secretsKey: SECRETS_KEY };
    return JSON.stringify({ ...answer, ...watched });
  },
};

export type PageScript = typeof pageScript;

Object.assign(globalThis, { tabwirePage: pageScript });
