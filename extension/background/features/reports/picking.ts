// Runs the picker in every frame of a tab, until the user has picked in one of them.
import browser from 'webextension-polyfill';
import { ignore, within } from '../../../../protocol/async.ts';
import type { Picked, PickerWorld } from '../../../shared/picks.ts';

const FRAMES_MS = 500;

const pick = () => (globalThis as unknown as PickerWorld).tabwirePick();
const stop = () => (globalThis as unknown as PickerWorld).tabwireStopPicking?.();

export class Picking {
  /** Undefined if the user cancelled. It is `stopped` if the page was left, or by `stop`. */
  readonly outcome: Promise<Picked | 'stopped' | undefined>;
  readonly #tabId: number;
  readonly #finish: (outcome: Picked | 'stopped' | undefined) => void;
  #isOver = false;

  constructor(tabId: number) {
    const { promise, resolve } = Promise.withResolvers<Picked | 'stopped' | undefined>();
    const { onCommitted } = browser.webNavigation;
    // In a frame that loads meanwhile, the user's click would otherwise reach the page instead of picking.
    const follow = (frame: { tabId: number; frameId: number }) => {
      if (frame.tabId !== tabId) return;
      if (frame.frameId === 0) resolve('stopped');
      else this.#startIn(frame.frameId).catch(ignore);
    };
    onCommitted.addListener(follow);
    this.#tabId = tabId;
    this.#finish = resolve;
    this.outcome = promise.finally(() => {
      this.#isOver = true;
      onCommitted.removeListener(follow);
      const target = { tabId, allFrames: true };
      browser.scripting.executeScript({ target, func: stop, injectImmediately: true }).catch(ignore);
    });
  }

  /** The top frame shows the hint, so it comes last. A frame that is stuck or closed to extensions is not waited for. */
  async start(): Promise<void> {
    const frames = (await browser.webNavigation.getAllFrames({ tabId: this.#tabId })) ?? [];
    const inner = frames.filter(({ frameId }) => frameId !== 0).map(({ frameId }) => this.#startIn(frameId));
    await within(FRAMES_MS, Promise.allSettled(inner));
    await this.#startIn(0);
  }

  async stop(): Promise<void> {
    this.#finish('stopped');
    await this.outcome;
  }

  async #startIn(frameId: number): Promise<void> {
    const where = { target: { tabId: this.#tabId, frameIds: [frameId] }, injectImmediately: true };
    await browser.scripting.executeScript({ ...where, files: ['picker.js'] });
    if (this.#isOver) return;
    browser.scripting.executeScript({ ...where, func: pick }).then(([answer]) => {
      const result = answer?.result;
      if (result && result !== 'stopped') this.#finish(result === 'cancelled' ? undefined : result);
    }, ignore);
  }
}
