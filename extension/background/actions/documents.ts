// Waits for the document that an action has sent its tab to.
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { Pages } from '../page/pages.ts';

/**
 * Says how far it got: `none` was on its way, one has `arrived` and is parsed, or it is still `coming`.
 * Whatever is not `coming` may be followed by the next one.
 */
export async function awaitDocument(
  pages: Pages,
  began: number,
  limitMs: number,
): Promise<'none' | 'arrived' | 'coming'> {
  const { view } = pages;
  const { loading } = view;
  const left = () => began + limitMs - performance.now();
  if (loading.expectedMs > 0 && !loading.fetching)
    await view.until(() => !!loading.fetching || loading.expectedMs === 0, loading.expectedMs);
  const wasFetching = !!loading.fetching;
  if (wasFetching && !(await view.until(() => !loading.fetching, left()))) return 'coming';
  if (loading.stageAt < began - WAIT.action || loading.stage === 'loaded') return wasFetching ? 'arrived' : 'none';
  const { documents } = loading;
  const moved = () => !!loading.fetching || loading.documents !== documents || !view.attached;
  // The page script goes in while the document waits for its files and its first frame.
  const takesScript = () => !view.hasPage || !!view.top.isolated || loading.stage !== 'parsing';
  if ((await view.until(() => moved() || takesScript(), WAIT.load)) && !moved()) pages.of().catch(pages.carryOn);
  // A dev server's first load may take long. It is waited for as long as its files keep coming.
  const parsingLeft = () => Math.min(loading.progressAt + WAIT.action - performance.now(), left());
  while (loading.stage === 'parsing' && !moved()) {
    if (parsingLeft() <= 0) return 'coming';
    await view.until(() => loading.stage !== 'parsing' || moved(), parsingLeft());
  }
  await view.until(
    () => loading.stage === 'loaded' || moved(),
    Math.max(0, loading.stageAt + WAIT.load - performance.now()),
  );
  return 'arrived';
}
