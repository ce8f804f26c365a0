// Waits for the document that an action has sent its tab to.
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { Pages } from '../page/pages.ts';

/** False if one is still coming at the deadline. Once `isStopped`, it need only have arrived, and not be parsed. */
export async function awaitDocument(pages: Pages, deadline: number, isStopped: () => boolean): Promise<boolean> {
  const { view } = pages;
  const { loading } = view;
  const began = performance.now();
  const left = () => deadline - performance.now();
  if (loading.expectedMs > 0 && !loading.fetching)
    await view.until(() => !!loading.fetching || loading.expectedMs === 0, loading.expectedMs);
  if (loading.fetching && !(await view.until(() => !loading.fetching, left()))) return false;
  if (loading.stageAt < began - WAIT.action || loading.stage === 'loaded') return true;
  const { documents } = loading;
  const moved = () => !!loading.fetching || loading.documents !== documents || !view.attached || isStopped();
  // The page script goes in while the document waits for its files and its first frame.
  const takesScript = () => !view.hasPage || !!view.top.isolated || loading.stage !== 'parsing';
  if ((await view.until(() => moved() || takesScript(), WAIT.load)) && !moved()) pages.of().catch(pages.logAndIgnore);
  // A dev server's first load may take long. It is waited for as long as its files keep coming.
  const parsingLeft = () => Math.min(loading.progressAt + WAIT.action - performance.now(), left());
  while (loading.stage === 'parsing' && !moved()) {
    if (parsingLeft() <= 0) return false;
    await view.until(() => loading.stage !== 'parsing' || moved(), parsingLeft());
  }
  await view.until(
    () => loading.stage === 'loaded' || moved(),
    Math.max(0, loading.stageAt + WAIT.load - performance.now()),
  );
  return true;
}
