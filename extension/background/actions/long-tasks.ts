// Tells a task that the page made long from one that Tabwire or a dialog did.
import type { TabView } from '../access/tab-view.ts';
import type { Act } from '../model/step.ts';

const NOTICEABLE_MS = 150;
/** A pause begins before the worker hears of it. */
const PAUSE_FACTOR = 2;

export class LongTasks {
  /** Of all steps. Undefined if none was noticeable. */
  longestMs: number | undefined;
  readonly #view: TabView;
  #pausedBefore = 0;

  constructor(view: TabView) {
    this.#view = view;
  }

  beginStep(): void {
    this.#pausedBefore = this.#view.pausedMs;
  }

  endStep(act: Act | undefined, measuredMs = 0): void {
    // A step that reads the page as it runs has long tasks of our own, and a dialog's task was waiting.
    const reads = (act?.kind === 'wait' && !act.resumed) || (act?.kind === 'scroll' && act.to === 'text');
    if (!act || reads || act.kind === 'dialog') return;
    const ms = Math.round(measuredMs - PAUSE_FACTOR * (this.#view.pausedMs - this.#pausedBefore));
    if (ms >= (this.longestMs ?? NOTICEABLE_MS)) this.longestMs = ms;
  }
}
