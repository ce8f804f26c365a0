// Weighs each change of the page by how likely it is to be the purpose of a step, and so worth asserting.

import { escapePattern, hasLetters } from '../../../shared/export/steady-text.ts';
import type { LineChange } from '../changes/diff.ts';
import { ALL_CONTAINERS } from '../dom/roles.ts';
import { closest, focusedElement } from '../dom/tree.ts';
import { type Control, isControl, type PageLine } from '../read/lines.ts';
import {
  controlShows,
  hasPosition,
  isGone,
  type PageAssertion,
  stateChanged,
  textShows,
  valuePicked,
  valueShows,
} from './assertions.ts';
import type { LocatorOptions } from './queries.ts';

const MESSAGE =
  '[role=alert],[role=status],[role=log],[aria-live=polite],[aria-live=assertive],[class*=toast],[class*=flash],[class*=alert],[class*=error],[class*=success],[class*=notif],[class*=notice],[class*=snackbar],[class*=message]';
const NAVIGATION =
  'nav,footer,[role=navigation],[role=contentinfo],[role=toolbar],[role=menubar],[id*=statusbar i],[class*=statusbar i]';
/** Carousels and the like. They change by themselves, but too slowly for self-changing.ts to have seen it. */
const ROTATING =
  '[role=marquee],[role=timer],[aria-roledescription=carousel],[class*=carousel],[class*=ticker],[class*=-tips]';
/** Text such as "Saving…", which says that the outcome is still to come. */
const IN_PROGRESS = /ing\b.*(?:…|\.\.\.)|\b(?:loading|please wait|busy|connecting|initializing|starting)\W*$/i;
const READ_AS_TEXT = /^(?:text|alert|status|tooltip|clickable|draggable|row|cell|gridcell)$/;
/**
 * A short typed text, such as a user's name, shows all over an app, so it is an outcome only just after it was typed.
 */
const SHORT_ENTRY = { chars: 6, lastFew: 2 };

export const WEIGHT = {
  entered: 10,
  message: 9,
  dialog: 8,
  state: 8,
  title: 7.5,
  heading: 7,
  edit: 6,
  order: 6,
  text: 5,
  gone: 4,
  control: 3,
  minor: 2,
};

export interface Candidate {
  weight: number;
  /** Only one candidate of each group is asserted. */
  group: unknown;
  text?: string;
  make(): PageAssertion | undefined;
}

export interface StepContext extends LocatorOptions {
  /** The elements that got the input. */
  targets: Element[];
}

/** Above 0 if the text contains something that the agent typed, and the higher the more recent that was. */
function enteredTextScore(text: string, { entered }: LocatorOptions): number {
  const index = entered.findLastIndex((given, at) => {
    if (given.length < 3 || !text.includes(given)) return false;
    const isWord = new RegExp(`(?<![\\p{L}\\d])${escapePattern(given)}(?![\\p{L}\\d])`, 'u').test(text);
    return isWord && (given.length >= SHORT_ENTRY.chars || at >= entered.length - SHORT_ENTRY.lastFew);
  });
  return (index + 1) / 100;
}

function kindOf(element: Element, role: string, text: string, isEdit: boolean): keyof typeof WEIGHT {
  const isText = READ_AS_TEXT.test(role);
  if (role.endsWith('dialog')) return 'dialog';
  if (element.closest(NAVIGATION)) return 'minor';
  const message = (isText || role === 'heading') && element.closest(MESSAGE);
  // A message that is only for screen readers is mostly an instruction, not an outcome.
  if (message)
    return message.getBoundingClientRect().height > 2 || message.matches('[role=alert],[role=status]')
      ? 'message'
      : 'minor';
  if (role === 'heading') return element.localName === 'h1' ? 'title' : 'heading';
  if (isEdit) return 'edit';
  return !hasLetters(text, 3) ? 'minor' : isText ? 'text' : 'control';
}

function shown(line: PageLine, piece: string | Control, step: StepContext, before?: string): Candidate[] {
  const { element, role, name: text } = isControl(piece) ? piece : { element: line.owner, role: 'text', name: piece };
  const isContainer = ALL_CONTAINERS.has(role) || /^(?:iframe|canvas|scroller|progressbar)$/.test(role);
  if (!role.endsWith('dialog') && (isContainer || !text.trim() || IN_PROGRESS.test(text))) return [];
  const rotating = element.closest(ROTATING);
  if (rotating && !step.targets.some((target) => rotating.contains(target))) return [];
  const isText = READ_AS_TEXT.test(role);
  const make = () =>
    (isControl(piece) && !isText ? controlShows(piece, step, before) : undefined) ??
    (isText || role === 'heading' ? textShows(element, text, step, before) : undefined);
  // A row's checkbox only repeats its row's text.
  const enteredScore = role === 'checkbox' ? 0 : enteredTextScore(text, step);
  if (enteredScore > 0) return [{ weight: WEIGHT.entered + enteredScore, group: 'entered', text, make }];
  const kind = kindOf(element, role, text, before !== undefined);
  const isInNewDialog = before === undefined && kind !== 'message' && closest(element, 'dialog,[role$=dialog]');
  const group = isInNewDialog
    ? 'dialog'
    : kind === 'edit' || kind === 'message'
      ? element
      : kind === 'title'
        ? 'heading'
        : kind;
  return [{ weight: WEIGHT[kind], group, text, make }];
}

function edited(line: PageLine, was: PageLine, step: StepContext): Candidate[] {
  return line.pieces.flatMap((piece, index): Candidate[] => {
    const old = was.pieces[index];
    if (!piece || piece === old) return [];
    if (!isControl(piece)) return shown(line, piece, step, typeof old === 'string' ? old : '');
    if (!isControl(old) || old.name !== piece.name) return shown(line, piece, step, isControl(old) ? old.name : '');
    const { element } = piece;
    const isTarget = step.targets.includes(element) || element === focusedElement();
    const found: Candidate[] = [];
    if (old.states !== piece.states) {
      // `expanded` weighs less than `checked`, since the content of the opened menu says more.
      const weight =
        /checked|pressed|selected|scending/.test(`${old.states}${piece.states}`) && isTarget
          ? WEIGHT.state
          : WEIGHT.control;
      found.push({
        weight,
        group: isTarget ? element : 'state',
        make: () => stateChanged(piece, old.states ?? '', step),
      });
    }
    if (old.value !== piece.value && !step.entered.includes(piece.value ?? '\0')) {
      const make = () =>
        valueShows(piece, step) ??
        valuePicked(piece, old.value, step.targets.at(-1), step) ??
        (piece.value && !piece.secret && !isTarget ? textShows(element, piece.value, step, old.value) : undefined);
      found.push({ weight: piece.value ? WEIGHT.edit : WEIGHT.minor, group: 'value', make });
    }
    return found;
  });
}

function removed({ pieces }: PageLine, step: StepContext): Candidate[] {
  return pieces.slice(0, 8).flatMap((piece) => {
    const text = isControl(piece) ? piece.name : (piece ?? '');
    const isDialog = isControl(piece) && piece.role.endsWith('dialog');
    if (!piece || (!isDialog && !hasLetters(text, 2)) || IN_PROGRESS.test(text)) return [];
    const weight = WEIGHT.gone + (isDialog ? 1.5 : enteredTextScore(text, step) ? 0.5 : isControl(piece) ? -0.5 : 0);
    // Longer text weighs a little more: of a closed menu's entries, it is the least likely to be found elsewhere.
    return { weight: weight + Math.min(text.length, 40) / 100, group: 'gone', make: () => isGone(piece, step) };
  });
}

export function candidatesOf({ sign, line, was }: LineChange, step: StepContext): Candidate[] {
  if (sign === '-') return removed(line, step);
  if (sign === '>') return [{ weight: WEIGHT.order, group: 'order', make: () => hasPosition(line.owner, step) }];
  if (was) return edited(line, was, step);
  return line.pieces.flatMap((piece) => (piece ? shown(line, piece, step) : []));
}
