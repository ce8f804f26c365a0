// What a report says is still running.
import { isOpen, type SeenRequest } from '../model/request.ts';
import type { Unfinished } from '../model/step.ts';

const LISTED = 5;

/** Each kind once, and requests by their ids where the journal has them. */
export function namedWork(unfinished: Unfinished[], sent: SeenRequest[]): Unfinished[] {
  const isRequest = ({ kind }: Unfinished) => kind === 'request' || kind === 'file' || kind === 'stream';
  const open = unfinished.some(isRequest)
    ? sent.filter(
        (request) => isOpen(request) && !request.polling && !request.fromDevServer && request.type !== 'websocket',
      )
    : [];
  const others = unfinished.filter((work) => open.length === 0 || !isRequest(work));
  const distinct = new Map(others.map((work) => [JSON.stringify(work), work]));
  const requests = open.slice(-LISTED).map(({ id }) => ({ kind: 'known request', id }) as const);
  return [...requests, ...[...distinct.values()].slice(0, LISTED)];
}
