// Turns a call's result or error into the reply that the agent gets. Every reply is made here.
import { messageOf, TabwireError } from '../../../protocol/errors.ts';
import type { Reply } from '../../../protocol/wire.ts';
import { joined, own, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { Refusal } from '../../shared/refusal.ts';
import { isFault } from '../model/errors.ts';
import { type Answer, type BatchResult, type Heading, imagesOf, isFailure, type Result } from '../model/result.ts';
import { tabLine } from './page.ts';
import { newsSections, reportSections } from './report.ts';
import { stepSections } from './step.ts';
import { lengthWithin, tokenLimit } from './token-count.ts';
import { type Mask, write } from './write.ts';

const CUT_NOTE_CHARS = 100;

/** The cause of a failure, and the next step. */
export function errorPhrase(error: unknown): Phrase {
  if (error instanceof Refusal) return error.phrase;
  if (error instanceof TabwireError) return own(error.message);
  const message = quoted(messageOf(error), { max: 500 });
  return isFault(error)
    ? say`Tabwire failed through a fault of its own: ${message}. Take a snapshot to see how things stand, and tell the user: "tabwire doctor" names the log.`
    : say`The browser refused that: ${message}. Take a snapshot to see how things stand.`;
}

export function failureOf(error: unknown): Answer {
  return { sections: [errorPhrase(error)], isError: true };
}

function batchSections({ results, tools, reports, closing }: BatchResult): Phrase[] {
  const failed = results.findIndex(isFailure);
  const before =
    failed === 0 ? say`none ran before it` : failed === 1 ? say`step 1 ran` : say`steps 1 to ${failed} ran`;
  return [
    failed >= 0 &&
      say`Step ${failed + 1} of ${tools.length} (${own(tools[failed])}) failed; ${before}, and none after it.`,
    ...results.flatMap((result, index) => {
      const [first, ...rest] = resultSections(result).filter(Boolean);
      return [say`${index + 1}. ${first}`, ...rest];
    }),
    ...reports.flatMap(({ tab, report }) => [tab && say`in ${tabLine(tab)}`, ...reportSections(report)]),
    ...(closing?.sections ?? []),
  ];
}

export function resultSections(result: Result): Phrase[] {
  if ('sections' in result) return result.sections;
  if ('results' in result) return batchSections(result);
  return [...stepSections(result.step), ...(result.report ? reportSections(result.report) : [])];
}

function headingSections({ tab, news, features }: Heading): Phrase[] {
  const active = joined('; ', ...features);
  return [tabLine(tab), ...newsSections(...news), active && say`active: ${active}`];
}

/** `notes` are about the agent, not about this call. */
export function renderReply(
  heading: Heading | undefined,
  result: Result,
  mask: Mask,
  maxChars: number,
  notes: Phrase[] = [],
): Reply {
  const sections = [...(heading ? headingSections(heading) : []), ...notes, ...resultSections(result)];
  let text = write(sections, mask);
  const fitting = lengthWithin(text.slice(0, maxChars), tokenLimit(maxChars));
  if (text.length > fitting) {
    const kept = fitting - CUT_NOTE_CHARS;
    text = `${text.slice(0, kept)}\n… ${text.length - kept} more characters cut. Ask for less at a time to see them.`;
  }
  return {
    text: text.toWellFormed(),
    images: imagesOf(result),
    isError: isFailure(result) || undefined,
    data: 'data' in result ? result.data : undefined,
  };
}
