import { TabwireError } from '../../../protocol/errors.ts';
import { REPLY_CHARS, SNAPSHOT_CHARS } from '../../../protocol/limits.ts';
import type { Format } from '../../content/page/article.ts';
import { FRAME_MARK } from '../../shared/page-model.ts';
import { clip, quote } from '../../shared/text.ts';
import { snapshotSection } from '../action/changes.ts';
import type { Handler } from '../call.ts';
import { inChildFrame, type Page, pageOf } from '../page/page.ts';
import { takeSnapshot } from '../page/snapshot.ts';
import { findTarget, nameOf } from '../page/target.ts';
import { block } from '../reply/render.ts';

/** Masks may be shorter than what they hide, so more is read than is shown. */
const READ_AHEAD_CHARS = 50_000;
const NOTE_CHARS = 100;

export const snapshot: Handler<'snapshot'> = {
  on: 'page',
  async run(call, args) {
    const { find, boxes, offset } = args;
    const target = await findTarget(call, args);
    const options = { find, boxes, offset, maxChars: Math.min(args.maxChars ?? SNAPSHOT_CHARS, call.room) };
    if (!target && !find) return { sections: [await snapshotSection(call, options)] };
    const { lines } = await takeSnapshot(call.agent.id, target?.page ?? (await pageOf(call.tab)), {
      ...options,
      within: target?.id,
    });
    const heading = find ? `matches for ${quote(clip(find, 100))}:` : `${target && nameOf(call, target)} holds:`;
    const none = `Nothing visible matches ${quote(clip(find ?? '', 100))}. In a list that draws only the rows in view, use scroll with untilText.`;
    return { sections: [block(heading, lines) ?? none] };
  },
};

async function readWithFrames(
  page: Page,
  id: number | undefined,
  format: Format,
  maxChars: number,
): Promise<{ text: string; total: number }> {
  const article = await page.call('readArticle', id, format, maxChars);
  let { total } = article;
  const contents = new Map<string, string>();
  for (const [mark, frameId] of article.text.matchAll(FRAME_MARK)) {
    const frame = await page.frameIn(Number(frameId)).catch(() => undefined);
    const inner =
      frame && (await inChildFrame(page.tab, frame, (child) => readWithFrames(child, undefined, format, maxChars)));
    contents.set(mark, inner?.text ?? '');
    total += (inner?.total ?? 0) - mark.length;
  }
  return { text: article.text.replace(FRAME_MARK, (mark) => contents.get(mark) ?? ''), total };
}

/** How much of the text fits, given that each of its lines will be indented. */
function fitting(text: string, maxChars: number, room: number): number {
  let [length, cost] = [0, 0];
  for (const limit = Math.min(text.length, maxChars); length < limit && cost < room; length++)
    cost += text[length] === '\n' ? 3 : 1;
  return (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length;
}

export const readPage: Handler<'read_page'> = {
  on: 'page',
  async run(call, args) {
    const { format = 'text', maxChars = REPLY_CHARS, offset = 0 } = args;
    const target = await findTarget(call, args);
    const read = await readWithFrames(
      target?.page ?? (await pageOf(call.tab)),
      target?.id,
      format,
      offset * 2 + maxChars + READ_AHEAD_CHARS,
    );
    const text = call.mask(read.text);
    const total = read.total + text.length - read.text.length;
    if (total === 0)
      return { sections: [format === 'links' ? 'there are no visible links' : 'there is no visible text'] };
    if (offset >= total) throw new TabwireError(`The ${format} has only ${total} characters. Give a smaller offset.`);
    const rest = text.slice(offset);
    const length = fitting(rest, maxChars, call.room - NOTE_CHARS);
    const end = offset + length;
    return {
      sections: [
        { verbatim: `${format}:\n${rest.slice(0, length)}` },
        end < total && `… ${total - end} more characters; go on with offset: ${end}`,
      ],
    };
  },
};
