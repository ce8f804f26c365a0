import { ignore } from '../../../protocol/async.ts';
import type { TabView } from '../access/tab-view.ts';

/** Looks again whenever an event of the browser's fires, until `look` gives something or time is up. */
export async function watch<T>(
  view: TabView,
  event: chrome.events.Event<() => void>,
  ms: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  let fired = false;
  const wake = () => {
    fired = true;
    view.wake();
  };
  event.addListener(wake);
  try {
    for (const deadline = performance.now() + ms; ; ) {
      fired = false;
      const found = await look();
      if (found !== undefined || !(await view.until(() => fired, deadline - performance.now()).catch(ignore)))
        return found;
    }
  } finally {
    event.removeListener(wake);
  }
}
