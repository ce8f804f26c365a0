// The page script. It runs in the extension's isolated world of each frame that an agent drives,
// where closed shadow roots open and the page cannot have replaced the built-ins.
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import type { Point } from '../../shared/page-model.ts';
import { runAxe } from './accessibility.ts';
import { type AimOptions, aim, lookAt } from './aim.ts';
import { readArticle } from './article.ts';
import {
  hasChanged,
  startRecording,
  stopRecording,
  takeChanges,
  takeChangesOrNewcomers,
  takeNewcomers,
} from './changes.ts';
import { isElement, nextFrame } from './dom.ts';
import * as fields from './fields.ts';
import * as files from './files.ts';
import { toInner, toOuter } from './frame-geometry.ts';
import { armGuard, disarmGuard } from './guard.ts';
import { elementOf, findElement, idOf } from './ids.ts';
import { describe, identify } from './items.ts';
import * as layout from './layout.ts';
import { listedInView, listedLines, outline } from './listing.ts';
import { isPresent, matchSelector } from './lookup.ts';
import * as scrolling from './scrolling.ts';
import * as selection from './selection.ts';
import { boxOf, isInView, isShown } from './visibility.ts';
import { keepWatching, markListeners, nextChange, reader, stopWatching } from './watcher.ts';

const api = {
  ...fields,
  ...files,
  ...layout,
  ...scrolling,
  ...selection,
  aim(id: number, options: AimOptions) {
    const found = aim(id, options);
    if (options.guard && 'point' in found) armGuard(id);
    return found;
  },
  armGuard,
  disarmGuard,
  hasChanged,
  identify,
  isPresent,
  listedInView,
  listedLines,
  lookAt,
  matchSelector,
  nextChange,
  nextFrame,
  outline,
  readArticle,
  runAxe,
  startRecording,
  stopRecording,
  stopWatching,
  takeChanges,
  takeChangesOrNewcomers,
  takeNewcomers: () => idOf(takeNewcomers()),
  idOfNode: (node: unknown) => (isElement(node) ? idOf(node) : undefined),
  describeNode(node: unknown) {
    reader.lines(false);
    return isElement(node) ? describe(node) : undefined;
  },
  markListeners: (...nodes: unknown[]) => markListeners(nodes),
  isShown: (id: number) => !!findElement(id) && isShown(elementOf(id)),
  isInView: (id: number) => isInView(elementOf(id).getBoundingClientRect()),
  isLoaded: () => document.readyState === 'complete',
  box: (id: number) => boxOf(elementOf(id)),
  toInner: (id: number, point: Point) => toInner(elementOf(id), point),
  toOuter: (id: number, point: Point) => toOuter(elementOf(id), point),
  /** Where the visible part lies in the layout viewport, which differs on a zoomed mobile page. */
  visualOffset: () => ({ x: visualViewport?.offsetLeft ?? 0, y: visualViewport?.offsetTop ?? 0 }),
};

export type PageApi = typeof api;

const pageScript = {
  /** Tells this document from the next one in the same frame. */
  documentKey: crypto.getRandomValues(new Uint32Array(2)).join('-'),
  element: elementOf,
  /** Answers in JSON text, which crosses the debugger far faster than an object does. */
  async call(method: keyof PageApi, args: unknown[]): Promise<string> {
    try {
      keepWatching();
      return JSON.stringify({ value: await (api[method] as (...given: unknown[]) => unknown)(...args) });
    } catch (error) {
      const foreseen = error instanceof TabwireError;
      return JSON.stringify({
        error: foreseen ? error.message : `Reading the page failed (${messageOf(error)}). Try again, or reload it.`,
      });
    }
  },
};

export type PageScript = typeof pageScript;

Object.assign(globalThis, { tabwirePage: pageScript });
