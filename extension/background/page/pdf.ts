// Reads a PDF's text by posting messages to Chrome's own viewer.
import { TabwireError } from '../../../protocol/errors.ts';
import { isPdf, PDF_VIEWER } from '../cdp/frames.ts';
import { expression } from '../cdp/page-functions.ts';
import { Detached } from '../model/errors.ts';
import type { Page } from './page.ts';
import type { Pages } from './pages.ts';

const LOAD_MS = 8000;

export class UnreadablePdf extends TabwireError {}

type ViewerAnswer = { text: string } | { problem: keyof typeof PROBLEMS };

const PROBLEMS = {
  password: 'This PDF needs a password. Ask the user to enter it.',
  failed: 'Chrome could not open this PDF; the file may be damaged.',
  silent:
    "Chrome's viewer has not opened this PDF: it is still loading, is damaged or needs a password. Take a screenshot.",
};

/** Runs in the PDF's document. The viewer answers once it has loaded, and misses what is sent before it has started. */
function askViewer(viewer: string, selectAll: boolean, loadMs: number): Promise<ViewerAnswer> {
  const { promise, resolve } = Promise.withResolvers<ViewerAnswer>();
  const ask = () => {
    const root = chrome.dom?.openOrClosedShadowRoot(document.body) ?? document;
    const element = root.querySelector<HTMLIFrameElement>('iframe, embed');
    const target = element?.contentWindow ?? (element as unknown as Window | null);
    if (selectAll) target?.postMessage?.({ type: 'selectAll' }, '*');
    target?.postMessage?.({ type: 'getSelectedText' }, '*');
  };
  const hear = ({ origin, data }: MessageEvent) => {
    if (origin !== viewer) return;
    if (data?.type === 'passwordPrompted') resolve({ problem: 'password' });
    else if (data?.load_state === 'failed') resolve({ problem: 'failed' });
    else if (data?.type !== 'getSelectedTextReply') return;
    else if (data.selectedText || !selectAll) resolve({ text: `${data.selectedText}` });
    // An empty reply may be to an earlier request, from before the text was selected.
    else setTimeout(resolve, loadMs / 4, { text: '' });
  };
  addEventListener('message', hear);
  let timer = 0;
  const repeat = (waitedMs: number) => {
    if (waitedMs >= loadMs) return resolve({ problem: 'silent' });
    ask();
    const pauseMs = 100 + waitedMs / 4;
    timer = window.setTimeout(repeat, pauseMs, waitedMs + pauseMs);
  };
  repeat(0);
  return promise.finally(() => {
    clearTimeout(timer);
    removeEventListener('message', hear);
  });
}

async function ask(page: Page, selectAll: boolean): Promise<ViewerAnswer> {
  const run = () => page.evaluate(expression(askViewer, PDF_VIEWER, selectAll, LOAD_MS), LOAD_MS * 2);
  // Chrome detaches as the viewer starts.
  const { result } = await run().catch((error: unknown) => (error instanceof Detached ? run() : Promise.reject(error)));
  return result.value ?? { problem: 'silent' };
}

/** The viewer gives only selected text, so this selects all of it, and leaves it selected. */
export async function pdfText(page: Page): Promise<string> {
  const answer = await ask(page, true);
  if ('problem' in answer) throw new UnreadablePdf(PROBLEMS[answer.problem]);
  if (!answer.text.trim()) throw new UnreadablePdf('This PDF gives no text; it may be a scan. Take a screenshot.');
  return answer.text.replaceAll('\r\n', '\n');
}

/** Call before a screenshot, which would otherwise show an empty viewer. */
export async function untilPdfsAreShown(pages: Pages): Promise<void> {
  const shown = pages.view.frames.filter(isPdf).map(async (frame) => ask(await pages.of(frame), false));
  await Promise.all(shown.map((each) => each.catch(pages.logAndIgnore)));
}
