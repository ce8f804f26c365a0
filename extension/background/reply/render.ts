// The one way from an answer to a reply: it masks secrets, indents page text, bounds the size and repairs Unicode.
import { parseUrl } from '../../../protocol/address.ts';
import type { Reply, Scope } from '../../../protocol/wire.ts';
import { clip, quote } from '../../shared/text.ts';
import { addressOf, reaches } from '../policy.ts';

const LINE_BREAK = /\r\n|[\n\r\v\f\x85\u2028\u2029]/g;
const CUT_NOTE_CHARS = 100;

/** Only its first line is Tabwire's own; the rest is indented. `verbatim` text is not masked. */
export type Section = string | { verbatim: string } | undefined | false;

export interface Answer {
  sections: Section[];
  /** PNGs in base64. */
  images?: string[];
  isError?: boolean;
}

/** A heading over entries. An entry's own further lines are indented once more, so that none passes for an entry. */
export function block(heading: string, entries: string[]): string | undefined {
  return entries.length > 0
    ? [heading, ...entries.map((entry) => entry.replace(LINE_BREAK, '\n  '))].join('\n')
    : undefined;
}

/** Of a page that a remote agent may not reach, it learns only the site. */
export function tabLine(scope: Scope, tab: chrome.tabs.Tab, maxChars = 1000): string {
  const address = addressOf(tab);
  const withheld = scope.kind === 'remote' && !reaches(scope, address);
  const [title, url] = withheld ? ['', parseUrl(address)?.origin ?? ''] : [tab.title ?? '', address];
  return `tab ${tab.id} ${quote(clip(title, Math.min(200, maxChars)))} ${clip(url, maxChars).replace(/\s/g, encodeURIComponent)}`;
}

export function render({ sections, images, isError }: Answer, mask: (text: string) => string, maxChars: number): Reply {
  const texts = sections.flatMap((section) => {
    if (!section) return [];
    return (typeof section === 'string' ? mask(section) : section.verbatim).replace(LINE_BREAK, '\n  ');
  });
  let text = texts.join('\n');
  if (text.length > maxChars) {
    const kept = maxChars - CUT_NOTE_CHARS;
    text = `${text.slice(0, kept)}\n… ${text.length - kept} more characters cut. Ask for less at a time to see them.`;
  }
  return { text: text.toWellFormed(), images, isError };
}
