// How a dialog is written.
import { address, type Phrase, quoted, say } from '../../shared/phrase.ts';
import type { SeenDialog } from '../model/dialog.ts';
import { originOf } from '../model/tab-info.ts';

export function dialogPhrase({ type, message, defaultText, outOfReach, site }: SeenDialog): Phrase {
  if (type === 'beforeunload') return say`beforeunload "Leave this page? It may have unsaved changes."`;
  if (outOfReach) return say`${type} from a frame that is out of reach`;
  const text = (value: string, max: number) => quoted(value, { max, counting: true, site: originOf(site) });
  if (type === 'sign-in') return say`sign-in to ${address(site)}${message && say` ${text(message, 200)}`}`;
  return say`${type} ${text(message, 1000)}${defaultText && say` = ${text(defaultText, 200)}`}`;
}

function howToAnswer({ type, refused }: SeenDialog): Phrase {
  if (type !== 'sign-in') return say`with handle_dialog`;
  return say`with handle_dialog (username, and the password as text)${refused && ', or ask the user: the server refused the last name and password'}`;
}

/** For the reply of the call that raised it. */
export function dialogRaised(dialog: SeenDialog): Phrase {
  return say`dialog open: ${dialogPhrase(dialog)}; ${dialog.outOfReach ? 'ask the user to answer it' : say`answer it ${howToAnswer(dialog)}`}`;
}

/** For a call that it holds up. */
export function dialogInTheWay(dialog: SeenDialog): Phrase {
  const next = dialog.outOfReach ? 'Ask the user to answer it.' : say`Answer it ${howToAnswer(dialog)}.`;
  return say`A dialog is open: ${dialogPhrase(dialog)}. ${next}${dialog.repeats && ' If it keeps coming, navigate away.'}`;
}
