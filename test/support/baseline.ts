import type { User } from './user.ts';
import { until } from './wait.ts';

/** The baseline for an edit is taken only in a pause between calls. `reply` is the last one of its tab. */
export function untilBaseline(user: User, reply: string): Promise<unknown> {
  const isMarked = (name: string) => performance.getEntriesByName(name).length > 0;
  return until('a baseline', () => user.inWorker(isMarked, `baseline in ${/tab \d+/.exec(reply)?.[0]}`), 30_000);
}
