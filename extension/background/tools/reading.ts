// snapshot and read_page.
import { TabwireError } from '../../../protocol/errors.ts';
import { REPLY_CHARS, SNAPSHOT_CHARS } from '../../../protocol/limits.ts';
import type { ArticleFormat } from '../../content/page/read/article.ts';
import { block, quoted, say } from '../../shared/phrase.ts';
import { isPdf } from '../cdp/frames.ts';
import { wholePage } from '../page/changes.ts';
import type { Page } from '../page/page.ts';
import type { Pages } from '../page/pages.ts';
import { pdfText, UnreadablePdf } from '../page/pdf.ts';
import { takeSnapshot } from '../page/snapshot.ts';
import { findTarget, nameOf } from '../page/target.ts';
import { type DocumentText, documentPart } from '../render/document.ts';
import { pageSection, snapshotLines } from '../render/page.ts';
import type { Tool } from './tool.ts';

/** Masks may be shorter than what they hide, so more is read than is shown. */
const READ_AHEAD_CHARS = 50_000;

export const snapshot: Tool<'snapshot'> = {
  doing: 'reading the page',
  needs: 'page',
  showsPage: true,
  async run({ call, pages }, args) {
    const { find, boxes, offset } = args;
    const target = await findTarget(pages, args);
    const options = { find, boxes, offset, maxChars: Math.min(args.maxChars ?? SNAPSHOT_CHARS, call.budget) };
    if (!target && (!find || isPdf(pages.view.top)))
      return { sections: [pageSection(await wholePage(pages, call.budget, options))] };
    const taken = await takeSnapshot(pages, target?.page ?? (await pages.of()), { ...options, within: target?.id });
    const sought = quoted(find ?? '', { max: 100 });
    const heading = find ? say`matches for ${sought}:` : say`${target && nameOf(target)} holds:`;
    const none = say`Nothing visible matches ${sought}. In a list that draws only the rows in view, use scroll with untilText.`;
    return { sections: [block(heading, snapshotLines(taken)) ?? none] };
  },
};

async function readWithFrames(
  pages: Pages,
  { page, id }: { page: Page; id?: number },
  format: ArticleFormat,
  maxChars: number,
): Promise<DocumentText> {
  if (isPdf(page.frame)) {
    // A PDF in a frame must not fail the page around it, nor go missing without a word.
    const text = await pdfText(page).catch((error: unknown) => {
      if (!page.frame.parent || !(error instanceof UnreadablePdf)) throw error;
      return `(${error.message})`;
    });
    return { pieces: [{ text, form: 'prose', site: page.site }], unread: 0 };
  }
  const { parts, unread } = await page.call('readArticle', id, format, maxChars);
  const read: DocumentText = { pieces: [], unread };
  const { site } = page;
  for (const part of parts) {
    if (typeof part === 'string') read.pieces.push({ text: part, form: format === 'html' ? 'html' : 'prose', site });
    else if ('secret' in part) read.pieces.push({ text: part.secret, form: 'secret', site });
    else {
      const frame = await page.frameIn(part.frame).catch(pages.logAndIgnore);
      const inner =
        frame && (await pages.inChild(frame, (child) => readWithFrames(pages, { page: child }, format, maxChars)));
      read.pieces.push(...(inner?.pieces ?? []));
      read.unread += inner?.unread ?? 0;
    }
  }
  return read;
}

export const readPage: Tool<'read_page'> = {
  doing: 'reading the page',
  needs: 'page',
  showsPage: true,
  async run({ call, pages }, args) {
    const { format = 'text', maxChars = REPLY_CHARS, offset = 0 } = args;
    const root = (await findTarget(pages, args)) ?? { page: await pages.of() };
    const read = await readWithFrames(pages, root, format, offset * 2 + maxChars + READ_AHEAD_CHARS);
    const { sections, total } = documentPart(
      isPdf(root.page.frame) ? say`text of the PDF:` : say`${format}:`,
      read,
      call.mask,
      {
        offset,
        maxChars,
        budget: call.budget,
      },
    );
    if (total === 0)
      return { sections: [format === 'links' ? say`there are no visible links` : say`there is no visible text`] };
    if (offset >= total) throw new TabwireError(`The ${format} has only ${total} characters. Give a smaller offset.`);
    return { sections };
  },
};
