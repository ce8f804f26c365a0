// Chrome throws away the keys and presses that reach a paused page, and confirms them all the same. So while Tabwire
// may pause a page, input goes one event at a time, between pauses. What may be lost even so is told, never sent again.
import { ignore, within } from '../../../../protocol/async.ts';
import { type Phrase, say } from '../../../shared/phrase.ts';
import { expression } from '../../cdp/page-functions.ts';
import type { OutgoingInput, TabPlugin } from '../../cdp/plugins.ts';
import type { Tab } from '../../cdp/tab.ts';
import { evaluateInListenerWorld } from '../../cdp/user-input.ts';

/** A frame that is stuck must not hold up the others for long. */
const ANSWER_MS = 2000;
const COUNTED = new Set(['keyDown', 'rawKeyDown', 'keyUp', 'mousePressed', 'mouseReleased', 'touchStart', 'touchEnd']);
/** Chrome's count of input events, which includes those whose propagation the page has stopped. */
function countEvents(): number {
  const types = ['keydown', 'keyup', 'pointerdown', 'pointerup', 'pointercancel'];
  return types.reduce((sum, type) => sum + (performance.eventCounts.get(type) ?? 0), 0);
}

/** How many events each document has had, by its id. */
type Counts = Map<string, number>;

export class CarefulInput implements TabPlugin {
  readonly name = 'careful input';
  readonly #tab: Tab;
  #last: Promise<unknown> = Promise.resolve();
  #step: { before: Counts; sent: number; pausesBefore: number } | undefined;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  sendInput(input: OutgoingInput): Promise<void> {
    if (this.#tab.debugging.sessions.length === 0) return input.send();
    const sending = this.#last.then(() => this.#sendAlone(input));
    this.#last = sending.catch(ignore);
    return sending;
  }

  beforeStep(): undefined {
    this.#step = undefined;
  }

  async afterStep(): Promise<Phrase> {
    const step = this.#step;
    if (!step) return undefined;
    const after = await this.#counts();
    if (this.#tab.pauses.count === step.pausesBefore) return undefined;
    // A document that has gone took its count with it.
    if (step.before.keys().some((id) => !after.has(id))) return undefined;
    const arrived = after.entries().reduce((sum, [id, count]) => sum + count - (step.before.get(id) ?? 0), 0);
    return (
      arrived < step.sent &&
      say`Chrome may have dropped some of this input while logpoints paused the page. It was not sent again; check the outcome before you repeat it.`
    );
  }

  async #sendAlone({ event: { type = '', button }, send, ask }: OutgoingInput): Promise<void> {
    const { pauses } = this.#tab;
    this.#step ??= { before: await ask(this.#counts()), sent: 0, pausesBefore: pauses.count };
    while (pauses.end) await ask(pauses.end);
    if (COUNTED.has(type) && button !== 'none') this.#step.sent++;
    await send();
  }

  async #counts(): Promise<Counts> {
    const counts: Counts = new Map();
    const reading = this.#tab.frames.all.map(async (frame) => {
      const { uniqueId = '' } = frame.main ?? {};
      const count = await evaluateInListenerWorld(frame, expression(countEvents)).catch(ignore);
      if (typeof count === 'number') counts.set(uniqueId, count);
    });
    await within(ANSWER_MS, Promise.all(reading));
    return counts;
  }
}
