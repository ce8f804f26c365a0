// Prepares console entries for a reply: reads their objects, and maps their positions to source files.

import { ignore, within } from '../../../protocol/async.ts';
import { DEV_TRAFFIC } from '../../shared/dev-servers.ts';
import type { Phrase } from '../../shared/phrase.ts';
import type { TabView } from '../access/tab-view.ts';
import type { LocatedMessage, Problems } from '../model/console.ts';
import { parseStack } from '../model/stack.ts';
import type { ConsoleEntry } from '../observe/console-journal.ts';
import { MAPPING_MS, type PositionMapper, positionMapper } from './sources/map-positions.ts';

const EXPAND_MS = 1000;
const STACK_IN_TEXT = /((?:\n +at .*)+)/;

/** The note is cached, since the script's text that it needs is lost when the page is left. */
async function noteOf(view: TabView, entry: ConsoleEntry): Promise<Phrase> {
  const { readNote } = entry;
  if (!readNote || view.dialog || view.loading.fetching) return entry.note;
  const note = await within(2 * MAPPING_MS, readNote().catch(ignore));
  if (note && entry.readNote === readNote) Object.assign(entry, { note, readNote: undefined });
  return note;
}

export async function locateMessages(view: TabView, entries: ConsoleEntry[]): Promise<LocatedMessage[]> {
  if (!view.dialog) await within(EXPAND_MS, Promise.all(entries.map((entry) => entry.expand?.())));
  const positions = entries.toReversed().flatMap((entry) => [...parseStack(entry.text), ...entry.stack]);
  const locate = await positionMapper(view, positions);
  const all = await Promise.all(entries.map((entry) => noteOf(view, entry)));
  return entries.map((entry, at) => {
    const isOutdated = entry.time < view.journal.editedAt;
    const place: PositionMapper = (position) => locate({ ...position, isOutdated });
    const parts = entry.text
      .split(STACK_IN_TEXT)
      .map((part, index) => (index % 2 ? parseStack(part).map(place) : part));
    // A framework may report one error twice.
    const note = JSON.stringify(all[at]) === JSON.stringify(all[at - 1]) ? undefined : all[at];
    return { ...entry, note, parts, loggedFrom: entry.stack.map(place) };
  });
}

const isAboutDevServer = ({ kind, about = '' }: ConsoleEntry): boolean => kind === 'request' && DEV_TRAFFIC.test(about);

/** Entries about failed requests are left out, since the requests have their own list. */
const IS_LISTED = {
  'in a report': ({ kind }: ConsoleEntry) => kind !== 'request',
  'as news': ({ kind, level }: ConsoleEntry) => kind !== 'request' && level === 'error',
};

/** The errors and warnings that came after a mark: a few of them, errors first, each once. */
export async function problemsSince(
  view: TabView,
  mark: number,
  where: keyof typeof IS_LISTED,
  max: number,
): Promise<Problems> {
  const problems = view.journal.problems(mark).filter((entry) => IS_LISTED[where](entry) && !isAboutDevServer(entry));
  if (problems.length === 0) return { listed: [], others: 0 };
  const groups = Map.groupBy(problems, ({ text, about, expand, sequence }) => (expand ? sequence : `${text} ${about}`));
  const distinct = [...groups.values()].flatMap(([first, ...same]) => {
    if (!first || same.length === 0) return first ?? [];
    const withNote = [first, ...same].find(({ readNote }) => readNote) ?? first;
    return { ...withNote, count: same.reduce((sum, { count }) => sum + count, first.count) };
  });
  const chosen = distinct.toSorted((a, b) => Number(b.level === 'error') - Number(a.level === 'error')).slice(0, max);
  const inOrder = distinct.filter((entry) => chosen.includes(entry));
  const listed = await locateMessages(view, inOrder);
  return { listed, others: distinct.length - chosen.length };
}
