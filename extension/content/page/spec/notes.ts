// Takes notes for an exported test beside the calls that a step makes anyway. Outcomes are chosen after its reply.
import type { Cue, Locator, Notes, Outcome } from '../../../shared/spec/model.ts';
import { pause, unshadowed } from '../dom.ts';
import type { PageLine } from '../flow.ts';
import { findElement } from '../ids.ts';
import { forgetLabels } from '../names.ts';
import { onMutations, onStop, reader } from '../watcher.ts';
import { outward } from './aria.ts';
import type { Occasion } from './candidates.ts';
import type { Assertion } from './claims.ts';
import { whatWasFound } from './found.ts';
import { isInReach, locate } from './locate.ts';
import { firstAndLast, hashOf, outcomesOfArrival, outcomesOfChange } from './outcomes.ts';
import { acceptTexts, compareTexts, forgetTexts, takeUnsteady, watchesNumbers, watchOutcome } from './steadiness.ts';
import { useOf } from './targets.ts';
import { forgetWriters, noteWriter } from './unprompted.ts';

/** Long enough for what ticks once a second. */
const TICK_MS = 1200;

/** The page as the last step left it, or as this one found it. Missing in a document that no step has seen. */
let baseline: PageLine[] | undefined;
let seenBefore: number[] = [];
let step: { number: number; locators: Map<Element, Locator | undefined> } | undefined;
let acted: Pick<Occasion, 'target' | 'classes'> = {};
/** The step has had its report, whose outcomes are yet to be taken. */
let isReported = false;
/** The last step's outcomes have been taken, and no other has begun. */
let isIdle = false;
/** Since when, and for how long that had been so when this step began. */
let [idleSince, idleMs] = [0, 0];
let lastKey = 0;

onMutations((records) => (isIdle ? compareTexts() : step && noteWriter(records)));
onStop(forgetTexts, forgetWriters, () => {
  [baseline, step, acted, isReported, isIdle] = [undefined, undefined, {}, false, false];
});

function kept({ element, ...outcome }: Assertion): Outcome {
  if (element) watchOutcome(lastKey + 1, element);
  return { key: ++lastKey, ...outcome };
}

function conclude({ entered, hasActed }: Cue, notes: Notes): void {
  // Without a report, nothing has looked for changes that raise no mutation, such as a tick.
  if (!hasActed && acted.target) reader.invalidate(acted.target);
  const lines = reader.lines(!hasActed && reader.isSmall);
  const occasion = { entered, ...acted };
  const found = baseline ? outcomesOfChange(baseline, lines, occasion) : outcomesOfArrival(lines, seenBefore, occasion);
  acceptTexts();
  notes.outcomes = [...(notes.outcomes ?? []), ...found.map(kept)];
  // The next step will tell how the page stands when it begins.
  setBaseline(lines, hasActed && baseline ? undefined : notes);
}

function setBaseline(lines: PageLine[], notes: Notes | undefined): void {
  if (notes && window === top) notes.seen = firstAndLast(lines).map(hashOf);
  baseline = lines;
  forgetWriters();
}

function beforeCall(cue: Cue, notes: Notes): void {
  seenBefore = cue.seen ?? seenBefore;
  if (cue.step === step?.number) return;
  if (window === top) notes.viewport = { width: innerWidth, height: innerHeight };
  // The worker may not have heard yet of the outcomes that it has been sent.
  if (cue.since === 'owed' && !cue.hasActed && !isIdle) conclude(cue, notes);
  if (cue.since === 'foreign' && !cue.hasActed) setBaseline(reader.lines(false), notes);
  if (!cue.hasActed) acted = {};
  step = { number: cue.step, locators: new Map() };
  idleMs = isIdle ? performance.now() - idleSince : 0;
  [isReported, isIdle] = [false, false];
}

function noteUse(method: string, args: unknown[], value: unknown, cue: Cue, notes: Notes): void {
  // After aiming, a look at the point only asks whether a frame is there.
  const use = step && !(method === 'lookAt' && acted.target) ? useOf(method, args, value) : undefined;
  if (!use || !step) return;
  const { element, ...rest } = use;
  if (!use.isHidden && !step.locators.has(element)) {
    forgetLabels();
    step.locators.set(element, isInReach(element) ? locate(element, cue) : undefined);
  }
  if (method !== 'isShown' && !acted.target) {
    const around = method === 'aim' ? [...outward(element).take(3)] : [];
    acted = { target: findElement(use.id), classes: around.map((each) => [each, [...unshadowed(each).classList]]) };
  }
  notes.located = { ...rest, locator: step.locators.get(element) };
}

function afterCall(method: string, args: unknown[], value: unknown, cue: Cue, notes: Notes): void {
  // A text in place of either asks the worker to look for listeners first.
  const isReport = /^(?:takeChanges|outline)/.test(method) && typeof value !== 'string';
  if (isReport) isReported ||= cue.hasActed;
  else if (method === 'noteOutcomes' && isReported && !isIdle) {
    conclude(cue, notes);
    [isIdle, idleSince] = [true, performance.now()];
  } else if (method === 'beginChanges') {
    const keepsBaseline = args[1] && baseline;
    if (!keepsBaseline) setBaseline(reader.lines(false), notes);
  } else if (value && (method === 'isPresent' || method === 'lineWithText')) {
    const [within, text] = args as [string | number | undefined, string | undefined];
    const found = whatWasFound(typeof within === 'string' ? within : undefined, text, cue);
    notes.found = found && kept({ ...found, element: undefined });
    if (typeof within === 'number') notes.scrollTop = Math.round(findElement(within)?.scrollTop ?? 0);
  } else noteUse(method, args, value, cue, notes);
}

/** Runs a call of the page script. Whatever goes wrong with the notes, the call goes on. */
export async function withNotes(
  method: string,
  args: unknown[],
  cue: Cue,
  notes: Notes,
  run: () => unknown,
): Promise<unknown> {
  const safely = (work: () => void) => {
    try {
      work();
    } catch (error) {
      const { name, message, stack } = error as Error;
      notes.fault = { name, message, stack };
    }
  };
  safely(() => beforeCall(cue, notes));
  const value = await run();
  safely(() => afterCall(method, args, value, cue, notes));
  notes.unsteady = takeUnsteady();
  return value;
}

/** Before an export: gives numbers that were asserted the time to show whether they change by themselves. */
export async function finishNotes(): Promise<void> {
  [isIdle, idleSince] = [true, performance.now() - idleMs];
  if (watchesNumbers() && idleMs < TICK_MS) await pause(TICK_MS - idleMs);
}
