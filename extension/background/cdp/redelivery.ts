// Chrome throws away the keys and mouse events that reach a page while it is paused, and confirms them all the same.
// After a pause of ours, this finds out from the page which ones it missed, and sends those again.
import * as z from 'zod';
import { ignore, within } from '../../../protocol/async.ts';
import type { TabFeature } from './features.ts';
import type { Frame } from './frames.ts';
import type { Session } from './session.ts';
import type { Tab } from './tab.ts';
import { evaluateApart, INPUT_WORLD } from './user-input.ts';

/** Discarding is quick. One receipt may not come before the pause ends: that of the event whose handler is paused. */
const DISCARD_MS = 2000;
/** A frame that is stuck must not hold up the others for long. */
const ANSWER_MS = 4000;
const KEPT_EVENTS = 500;
const EVENTS: Record<string, string | undefined> = {
  keyDown: 'keydown',
  rawKeyDown: 'keydown',
  keyUp: 'keyup',
  mousePressed: 'pointerdown',
  mouseReleased: 'pointerup',
};
const PING = 'tabwire-ping';
const LISTEN = `if (!globalThis.arrivals) {
  globalThis.arrivals = [];
  for (const type of ['keydown', 'keyup', 'pointerdown', 'pointerup'])
    addEventListener(type, (event) => event.isTrusted && arrivals.push([Date.now(), type]) > ${2 * KEPT_EVENTS} && arrivals.splice(0, ${KEPT_EVENTS}), { capture: true, passive: true });
  addEventListener('${PING}', (event) => event.preventDefault(), true);
}`;
/** `document.open` removes all listeners. */
const READ = `dispatchEvent(new Event('${PING}', { cancelable: true })) ? null : arrivals`;
const arrivalsSchema = z.array(z.tuple([z.number(), z.string()]));

interface Input {
  /** As the protocol names it. */
  type: string;
  dispatch(): Promise<void>;
}

/** Inputs that are on their way together. */
interface Run {
  sentAt: number;
  documents: string;
  inputs: Input[];
  receipts: Promise<void>[];
  open: number;
  allButOne: PromiseWithResolvers<void>;
  wasPaused?: boolean;
  mending?: Promise<void>;
}

/** The inputs from the first that the page did not get. Moves leave no trace, and are harmless to repeat. */
export function missedInputs<Sent extends { type: string }>(sent: Sent[], arrived: string[]): Sent[] {
  const first = EVENTS[sent.find(({ type }) => EVENTS[type])?.type ?? ''];
  // The end of the run before may have come within the same millisecond.
  const events = arrived.slice(arrived.includes(first ?? '') ? arrived.indexOf(first ?? '') : arrived.length).values();
  let delivered = 0;
  for (const [index, { type }] of sent.entries()) {
    if (!EVENTS[type]) continue;
    if (events.next().value !== EVENTS[type]) break;
    delivered = index + 1;
  }
  return sent.slice(delivered);
}

export class Redelivery implements TabFeature {
  readonly name = 'redelivery';
  readonly #tab: Tab;
  #run: Run | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
    tab.pauses.began.listen((session, holdFor) => {
      const run = this.#run;
      if (!run || session.kind === 'worker') return;
      run.wasPaused = true;
      // So what is lost is the end of the run, and never a part in its middle.
      const hasPresses = run.inputs.some(({ type }) => EVENTS[type]);
      if (run.open > 1 && hasPresses) holdFor(within(DISCARD_MS, run.allButOne.promise));
    });
  }

  apply(session: Session): void {
    const script = { source: LISTEN, worldName: INPUT_WORLD, runImmediately: true };
    if (session.kind !== 'worker') session.post('Page.addScriptToEvaluateOnNewDocument', script);
  }

  /** `ask` bounds a wait on the page. */
  async send(input: Input, ask: <T>(work: Promise<T>) => Promise<T>): Promise<void> {
    // Of other input, the page keeps no record from which to tell.
    if (!EVENTS[input.type] && input.type !== 'mouseMoved') return input.dispatch();
    const { pauses } = this.#tab;
    while (pauses.end) await ask(pauses.end);
    this.#run ??= {
      sentAt: Date.now(),
      documents: this.#documents,
      inputs: [],
      receipts: [],
      open: 0,
      allButOne: Promise.withResolvers(),
    };
    const run = this.#run;
    run.open++;
    const receipt = input.dispatch().finally(() => {
      if (--run.open <= 1) run.allButOne.resolve();
      if (run.open === 0) this.#run = undefined;
    });
    run.inputs.push(input);
    run.receipts.push(receipt);
    await receipt;
    if (!run.wasPaused) return;
    run.mending ??= this.#mend(run, ask);
    await run.mending;
  }

  get #documents(): string {
    return this.#tab.frames.all.map(({ main }) => main?.uniqueId).join();
  }

  async #mend(run: Run, ask: <T>(work: Promise<T>) => Promise<T>): Promise<void> {
    const { pauses, frames, loading } = this.#tab;
    await Promise.all(run.receipts);
    if (pauses.end) await ask(pauses.end);
    const hasMoved = () => !!loading.fetching || this.#documents !== run.documents;
    if (hasMoved()) return;
    const lists = await ask(Promise.all(frames.all.map((frame) => within(ANSWER_MS, arrivalsIn(frame).catch(ignore)))));
    // Input that may have arrived is never repeated.
    if (hasMoved() || lists.includes(undefined)) return;
    const arrived = lists
      .flatMap((list) => list ?? [])
      .filter(([at]) => at >= run.sentAt)
      .sort(([a], [b]) => a - b)
      .map(([, type]) => type);
    await Promise.all(missedInputs(run.inputs, arrived).map((input) => this.send(input, ask)));
  }
}

async function arrivalsIn(frame: Frame): Promise<z.infer<typeof arrivalsSchema> | undefined> {
  return arrivalsSchema.safeParse(await evaluateApart(frame, READ)).data;
}
