// How a report names the work that is still open.
import type { OpenWork } from '../../shared/waiting/facts.ts';
import type { SeenRequest } from '../model/request.ts';
import type { NamedWork } from '../model/step.ts';

const LISTED_REQUESTS = 3;
const LISTED_TIMERS = 2;

/** Each kind once, the timers that are shortest, and requests by their ids where the agent may see them. */
export function namedWork(open: OpenWork[], sent: SeenRequest[]): NamedWork[] {
  const requests = sent.filter((request) =>
    open.some(({ kind, sequence }) => sequence === request.sequence && kind !== 'picture'),
  );
  const others = open
    .filter(({ sequence }) => !requests.some((request) => request.sequence === sequence))
    .map(({ kind, ms }) => ({ kind, ms: ms && Math.round(ms) }))
    .sort((a, b) => (a.ms ?? 0) - (b.ms ?? 0));
  const kinds = Map.groupBy(
    new Map(others.map((work) => [`${work.kind} ${work.ms}`, work])).values(),
    ({ kind }) => kind,
  );
  const more = requests.length - LISTED_REQUESTS;
  return [
    ...requests
      .slice(0, LISTED_REQUESTS)
      .map(({ id, status }) => ({ kind: 'request', id, hasBegun: !!status }) as const),
    ...(more > 0 ? [{ kind: 'more requests', count: more } as const] : []),
    ...kinds.values().flatMap((same) => same.slice(0, LISTED_TIMERS)),
  ];
}
