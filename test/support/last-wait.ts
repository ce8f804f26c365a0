import type { WaitReason } from '../../extension/shared/waiting/decide.ts';
import type { Facts, OpenWork, WaitEnding } from '../../extension/shared/waiting/facts.ts';
import type { User } from './user.ts';

export interface LoggedWait {
  ending: WaitEnding;
  open: OpenWork[];
  waitedFor: WaitReason[];
  /** Each entry's facts can be given to `decide` again. */
  log: { facts: Facts; reason?: WaitReason }[];
}

/** Why the last action in a tab waited, so that a test can fail a needless wait without timing it. */
export function lastWait(user: User, tabId: number): Promise<LoggedWait> {
  const detailOf = (name: string) => (performance.getEntriesByName(name)[0] as PerformanceMeasure).detail;
  return user.inWorker(detailOf, `wait in tab ${tabId}`);
}
