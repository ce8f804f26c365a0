import { TabwireError } from '../../../protocol/errors.ts';
import type { Scope } from '../../../protocol/wire.ts';
import { clipCounting, quote } from '../../shared/text.ts';
import { reaches } from '../policy.ts';
import { siteOf } from './frames.ts';
import type { Tab } from './tab.ts';

/** A dialog that follows another this closely comes from a loop. */
const REPEAT_MS = 1000;

export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  message: string;
  defaultText?: string;
  site: string;
  repeats: boolean;
  /** The tab was not in front when the call that raised it began. */
  tookScreen?: boolean;
  /** Set where Tabwire asks the question itself, because Chrome would not. */
  onAccept?: () => Promise<string>;
}

export function describeDialog({ type, message, defaultText, site }: Dialog, scope: Scope | undefined): string {
  if (type === 'beforeunload') return 'beforeunload "Leave this page? It may have unsaved changes."';
  if (scope && !reaches(scope, site)) return `${type} from a frame that is out of reach`;
  return `${type} ${quote(clipCounting(message, 1000))}${defaultText ? ` = ${quote(clipCounting(defaultText, 200))}` : ''}`;
}

export class DialogOpen extends TabwireError {
  constructor(dialog: Dialog, scope: Scope | undefined) {
    const wayOut = dialog.repeats ? ' If it keeps coming, navigate away.' : '';
    super(`A dialog is open: ${describeDialog(dialog, scope)}. Answer it with handle_dialog.${wayOut}`);
  }
}

/** An alert asks nothing, and a page that keeps asking would never let go. */
export function mayBeSkipped(dialog: Dialog): boolean {
  return dialog.type === 'alert' || (dialog.repeats && dialog.type !== 'beforeunload');
}

export function followDialogs(tab: Tab): void {
  const { connection } = tab;
  let closedAt = 0;
  connection.on('Page.javascriptDialogOpening', ({ type, message, defaultPrompt, url, frameId }) => {
    const frame = tab.frames.byId(frameId);
    const site = frame && !/^https?:/.test(url) ? siteOf(frame) : url;
    tab.dialog = {
      type,
      message,
      defaultText: defaultPrompt,
      site,
      repeats: Date.now() - closedAt < REPEAT_MS,
      tookScreen: !!tab.user && !tab.wasActive,
    };
  });
  connection.on('Page.javascriptDialogClosed', () => {
    tab.dialog = undefined;
    closedAt = Date.now();
  });
  connection.on('Page.frameNavigated', ({ frame }) => {
    if (!frame.parentId && tab.dialog?.onAccept) tab.dialog = undefined;
  });
  connection.sessionEnded.listen((session) => {
    if (session === connection.root) tab.dialog = undefined;
  });
}
