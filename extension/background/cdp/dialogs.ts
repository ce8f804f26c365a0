// The dialog that a tab has open: an alert, a confirm, a prompt, a sign-in or the question before leaving. It blocks
// the page.
import { ignore } from '../../../protocol/async.ts';
import { Refusal } from '../../shared/refusal.ts';
import type { Dialog, SeenDialog } from '../model/dialog.ts';
import { Signal } from '../model/signal.ts';
import { dialogInTheWay } from '../render/dialog.ts';
import type { Connection } from './connection.ts';
import { type Frames, siteOf } from './frames.ts';

/** A dialog that follows another this closely comes from a loop. */
const REPEAT_MS = 1000;

export interface SignInCredentials {
  username: string;
  password: string;
}

export interface OpenDialog extends Dialog {
  /** Chrome brought the tab to the front to ask, because of what an agent did. */
  tookScreen?: boolean;
  /** Set if Tabwire asks in Chrome's place, as before it unloads a pinned tab that has unsaved work. */
  onAccept?: () => Promise<unknown>;
  /** Set for a sign-in. Without credentials it is cancelled. */
  onSignIn?: (credentials?: SignInCredentials) => void;
}

export class DialogOpen extends Refusal {
  constructor(dialog: SeenDialog) {
    super(dialogInTheWay(dialog));
  }
}

export class Dialogs {
  readonly opened = new Signal<[OpenDialog]>();
  readonly #connection: Connection;
  #open: OpenDialog | undefined;
  #closedAt = 0;

  constructor(connection: Connection, frames: Frames) {
    this.#connection = connection;
    connection.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt, url, frameId }) => {
      const frame = frames.byId(frameId);
      const site = frame && !/^https?:/.test(url) ? siteOf(frame) : url;
      this.raise({ type, message, defaultText: defaultPrompt, site, repeats: Date.now() - this.#closedAt < REPEAT_MS });
    });
    connection.on('Page.javascriptDialogClosed', () => {
      this.#open = undefined;
      this.#closedAt = Date.now();
    });
    connection.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId && this.#open?.onAccept) this.#open = undefined;
    });
    connection.sessionEnded.listen((session) => {
      if (session === connection.root) this.#open = undefined;
    });
  }

  get open(): OpenDialog | undefined {
    return this.#open;
  }

  raise(dialog: OpenDialog): void {
    this.#open = dialog;
    this.opened.emit(dialog);
  }

  /** For a dialog whose answer is no longer needed, such as a sign-in whose request has ended. */
  withdraw(dialog: OpenDialog): void {
    if (this.#open === dialog) this.#open = undefined;
  }

  async answer(accept: boolean, text?: string, username = ''): Promise<void> {
    const dialog = this.#open;
    this.#open = undefined;
    if (dialog?.onSignIn) return dialog.onSignIn(accept ? { username, password: text ?? '' } : undefined);
    if (dialog?.onAccept) return void (accept && (await dialog.onAccept()));
    const answer = { accept, promptText: text ?? dialog?.defaultText };
    // The user may have answered it just now.
    await this.#connection.root.send('Page.handleJavaScriptDialog', answer).catch(ignore);
  }
}
