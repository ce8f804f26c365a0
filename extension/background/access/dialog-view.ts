// A tab's dialogs as one agent may see and answer them.

import { SETTLE_MS } from '../../../protocol/limits.ts';
import type { OpenDialog } from '../cdp/dialogs.ts';
import { DialogOpen } from '../cdp/dialogs.ts';
import type { Tab } from '../cdp/tab.ts';
import type { SeenDialog } from '../model/dialog.ts';
import { addressOf } from '../model/tab-info.ts';
import type { FramesView, SubViewParts } from './frames-view.ts';

/** How soon a navigation begins once its leave-page question has been accepted. */
const LEAVING_MS = 1000;

export class DialogView {
  readonly #tab: Tab;
  readonly #view: FramesView;

  constructor({ tab, view }: SubViewParts) {
    this.#tab = tab;
    this.#view = view;
  }

  /** A dialog from a site that is out of reach comes without its text. */
  get open(): SeenDialog | undefined {
    const { open } = this.#tab.dialogs;
    if (!open) return undefined;
    const { type, message, defaultText, site, repeats, refused } = open;
    // Chrome words the leave-page question itself, and it is about the whole tab.
    return type === 'beforeunload' || this.#view.reaches(site)
      ? { type, message, defaultText, site, repeats, refused }
      : { type, message: '', site: '', repeats, outOfReach: true };
  }

  onOpen(listener: (dialog: OpenDialog) => void): () => void {
    return this.#tab.dialogs.opened.listen(listener);
  }

  /** Asks the leave-page question where Chrome would not, as before a pinned tab is unloaded. */
  askBeforeLeaving(onAccept: () => Promise<unknown>): void {
    const site = addressOf(this.#view.info);
    this.#tab.dialogs.raise({ type: 'beforeunload', message: '', site, repeats: false, onAccept });
  }

  /** `tookScreen` says whether Chrome had brought the tab to the front to ask. */
  async answer(accept: boolean, text?: string, username?: string): Promise<{ tookScreen: boolean }> {
    const { dialogs, loading } = this.#tab;
    const dialog = this.open;
    if (dialog?.outOfReach) throw new DialogOpen(dialog);
    const { tookScreen = false, onAccept } = dialogs.open ?? {};
    await dialogs.answer(accept, text, username);
    if (accept && dialog?.type === 'beforeunload' && !onAccept) loading.expect(LEAVING_MS);
    return { tookScreen: tookScreen && !onAccept };
  }

  /** Waits for the server to judge the sign-in that was just answered. If it refuses, a dialog is open again. */
  async untilSignInIsJudged(): Promise<void> {
    await this.#view.until(() => !this.#tab.signIns.awaitsServer, SETTLE_MS);
  }
}
