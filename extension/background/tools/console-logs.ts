import { CONSOLE_ENTRIES, LISTED_ENTRIES } from '../../../protocol/limits.ts';
import type { ToolArgs } from '../../../protocol/tools.ts';
import { LEVELS } from '../../shared/console-format.ts';
import { block, count, joined, type Phrase, quoted, say } from '../../shared/phrase.ts';
import { isMessage } from '../model/console.ts';
import type { Result } from '../model/result.ts';
import { addressOf } from '../model/tab-info.ts';
import { locateMessages } from '../page/console-report.ts';
import { consoleLine } from '../render/console.ts';
import { lastFitting } from '../render/write.ts';
import { clockTime, NOTES_CHARS, passesFilter } from './listing.ts';
import type { TabCall, Tool } from './tool.ts';

function whyNone(
  { view, call }: TabCall,
  kept: number,
  clearedAt: number,
  { level, filter }: ToolArgs<'console_logs'>,
): Phrase {
  const narrowed = joined(' and ', level && say`level ${level}`, filter && say`filter ${quoted(filter, { max: 100 })}`);
  if (kept > 0) return say`none of the ${count(kept, 'console message')} passes the ${narrowed}`;
  if (clearedAt) return say`no console messages since they were cleared at ${clockTime(clearedAt)}`;
  if (view.info.discarded) return say`no console messages: the tab is unloaded`;
  if (!view.hasPage) return say`no console messages could be read: the page does not answer`;
  const { recorder, settings } = call.services;
  const earlier =
    !recorder.isRecorded(addressOf(view.info)) &&
    say` Pages before it were not kept: ${settings.recorder ? 'this is not a dev host' : 'the recorder is off'}.`;
  return say`no console messages: this page has logged none since it loaded.${earlier}`;
}

async function read(tab: TabCall, args: ToolArgs<'console_logs'>): Promise<Result> {
  const { level = 'debug', limit = LISTED_ENTRIES, filter } = args;
  const { view, call } = tab;
  const readable = view.journal.messages();
  const {
    clearedAt,
    dropped: { messages: dropped },
  } = view.journal.extent;
  // Cleared before any await, so that what is logged while this reply is written is not lost.
  if (args.clear) view.journal.clearConsole();
  let passing = readable.filter((entry) => !isMessage(entry) || LEVELS.indexOf(entry.level) <= LEVELS.indexOf(level));
  if (filter) {
    const lines = (await locateMessages(view, passing)).map((message) => consoleLine(message, false));
    passing = passing.filter((entry, index) => !isMessage(entry) || passesFilter(lines[index], filter, call.mask));
  }
  const messages = passing.filter(isMessage);
  const first = messages.length > limit && messages.at(-limit);
  const latest = await locateMessages(view, passing.slice(first ? passing.indexOf(first) : 0));
  const lines = lastFitting(
    latest.map((message) => consoleLine(message, false)),
    call.budget - NOTES_CHARS,
  );
  const omitted = messages.length - passing.slice(passing.length - lines.length).filter(isMessage).length;
  const sections = [
    messages.length === 0 && whyNone(tab, readable.filter(isMessage).length, clearedAt, args),
    (messages.length > 0 || !(filter || args.level)) && block(say`console:`, lines),
    omitted > 0 && say`… ${count(omitted, 'earlier message')} not shown; raise limit, or narrow with level or filter`,
    dropped > 0 && say`${count(dropped, 'older message')} dropped: only the last ${CONSOLE_ENTRIES} are kept`,
    args.clear && say`cleared`,
  ];
  return { sections };
}

export const consoleLogs: Tool<'console_logs'> = {
  doing: 'reading the console',
  needs: 'journal',
  run: (tab, args) => tab.view.whileReading(() => read(tab, args)),
};
