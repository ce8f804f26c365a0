// Waits for the document that an action has sent its tab to.
import { WAIT } from '../../shared/waiting/numbers.ts';
import type { TabView } from '../access/tab-view.ts';

/**
 * Says how far it got: `none` was on its way, one has `arrived` and is parsed, or it is still `coming`.
 * Whatever is not `coming` may be followed by the next one.
 */
export async function awaitDocument(
  view: TabView,
  began: number,
  limitMs: number,
): Promise<'none' | 'arrived' | 'coming'> {
  const { loading } = view;
  const left = () => began + limitMs - performance.now();
  if (loading.expectedMs > 0 && !loading.fetching)
    await view.until(() => !!loading.fetching || loading.expectedMs === 0, loading.expectedMs);
  const wasFetching = !!loading.fetching;
  if (wasFetching && !(await view.until(() => !loading.fetching, left()))) return 'coming';
  if (loading.stageAt < began - WAIT.action || loading.stage === 'loaded') return wasFetching ? 'arrived' : 'none';
  const { documents } = loading;
  const moved = () => !!loading.fetching || loading.documents !== documents || !view.attached;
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
