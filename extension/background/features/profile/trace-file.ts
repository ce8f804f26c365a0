// A trace as DevTools' Performance panel opens it, with its secrets masked.
import type { PageText } from '../../../shared/phrase.ts';
import type { Frame } from '../../cdp/frames.ts';
import type { Mask } from '../../render/write.ts';
import { processesOf, type TraceEvent } from './trace.ts';

export const TASKS_CATEGORY = 'disabled-by-default-devtools.timeline';
export const DEVTOOLS_CATEGORIES = [
  'disabled-by-default-devtools.timeline.frame',
  'blink.user_timing',
  'loading',
  'v8.execute',
];
/** Requests are traced with their headers, which the panel can do without. */
const LEFT_OUT = new Set(['headers']);

/**
 * DevTools finds the page by this event. Only the browser process emits it, and an extension's trace has none of that.
 */
function opening(events: TraceEvent[], { id, url }: Frame): object {
  const ts = events.reduce(
    (first, event) => (event.ts > 0 ? Math.min(first, event.ts) : first),
    Number.MAX_SAFE_INTEGER,
  );
  const processId = [...processesOf(events, id)].at(-1) ?? events.find(({ name }) => name === 'Profile')?.pid;
  const frames = [{ frame: id, url, name: '', processId, isInPrimaryMainFrame: true, isOutermostMainFrame: true }];
  const args = { data: { frameTreeNodeId: 1, persistentIds: true, frames } };
  return { name: 'TracingStartedInBrowser', cat: TASKS_CATEGORY, ph: 'I', s: 't', pid: 1, tid: 1, ts, args };
}

export function traceFile(events: TraceEvent[], top: Frame, mask: Mask): Uint8Array {
  const content = { traceEvents: [opening(events, top), ...events] };
  const writeWith = (rewrite: (text: string) => string) =>
    JSON.stringify(content, (key, value: unknown) =>
      LEFT_OUT.has(key) ? undefined : typeof value === 'string' ? rewrite(value) : value,
    );
  const texts = new Set<string>();
  writeWith((text) => {
    texts.add(text);
    return '';
  });
  const pieces = [...texts].map((text): PageText => ({ text, form: /^\w+:\/\//.test(text) ? 'url' : 'data' }));
  const masked = new Map(mask(pieces).map((text, index) => [pieces[index]?.text, text]));
  return new TextEncoder().encode(writeWith((text) => masked.get(text) ?? text));
}
