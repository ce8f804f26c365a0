// What console_logs and network share.
import { own, type Phrase } from '../../shared/phrase.ts';
import { type Mask, writeEntry } from '../render/write.ts';

/** For the heading and the notes around a list. */
export const NOTES_CHARS = 400;

export function clockTime(time: number): Phrase {
  return own(new Date(time).toLocaleTimeString('en-GB'));
}

/** A filter is tested on what would be shown, so that it cannot be used to guess a secret. */
export function passesFilter(entry: Phrase, filter: string, mask: Mask): boolean {
  return writeEntry(entry, mask).toLowerCase().includes(filter.toLowerCase());
}
