// How a forward is written, by the worker and by a remote agent's own end alike.
import { urlHost } from './address.ts';
import type { ForwardInfo } from './wire.ts';

export function forwardUrl({ browserHost, browserPort }: ForwardInfo): string {
  return `http://${urlHost(browserHost)}:${browserPort}/`;
}

export function forwardLine(forward: ForwardInfo): string {
  const { id, browserHost, browserPort, targetHost, targetPort, state, bytes, connections, problem } = forward;
  const route = `${id} browser ${urlHost(browserHost)}:${browserPort} -> target ${urlHost(targetHost)}:${targetPort}`;
  const seconds = Math.max(0, Math.ceil((forward.expiresAt - Date.now()) / 1000));
  const life =
    state === 'ended' ? [] : [`${seconds} s left`, `${connections} connection${connections === 1 ? '' : 's'}`];
  return `${route} ${[state, ...life, `${bytes} bytes`].join(', ')}${problem ? `; ${problem}` : ''}`;
}
