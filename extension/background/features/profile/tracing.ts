// Records a trace of a tab. Chrome records one at a time.

import { ignore, within } from '../../../../protocol/async.ts';
import { messageOf, TabwireError } from '../../../../protocol/errors.ts';
import { KiB, MiB } from '../../../../protocol/limits.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { Connection } from '../../cdp/connection.ts';
import type { TabPlugin } from '../../cdp/plugins.ts';
import type { EventOf } from '../../cdp/session.ts';
import type { Tab } from '../../cdp/tab.ts';
import type { TraceEvent } from './trace.ts';

const END_MS = 20_000;
const DEOPTIMISING_MS = 4000;
const BUFFER_BYTES = 48 * MiB;

export interface RecordedTrace {
  events: TraceEvent[];
  /** Its buffer ran full, and the end is missing. */
  isCut: boolean;
}

async function read({ root }: Connection, handle: string): Promise<string> {
  const parts: string[] = [];
  for (let isAll = false; !isAll; ) {
    const { data, eof } = await root.send('IO.read', { handle, size: 2 * MiB });
    parts.push(data);
    isAll = eof;
  }
  return parts.join('');
}

async function startTrace(connection: Connection, includedCategories: string[]): Promise<() => Promise<RecordedTrace>> {
  const { root } = connection;
  const traceConfig = { includedCategories, excludedCategories: ['*'], traceBufferSizeInKb: BUFFER_BYTES / KiB };
  await root.send('Tracing.start', { transferMode: 'ReturnAsStream', traceConfig }).catch((error: unknown) => {
    if (!/already been started/.test(messageOf(error))) throw error;
    throw new TabwireError(
      "No step was run: Chrome records one trace at a time, and the user's DevTools or another program has one running. Try again once that has ended.",
    );
  });
  return async () => {
    const { promise, resolve } = Promise.withResolvers<EventOf<'Tracing.tracingComplete'> | undefined>();
    const stop = connection.on('Tracing.tracingComplete', resolve);
    root.send('Tracing.end').catch(() => resolve(undefined));
    const { stream: handle, dataLossOccurred = false } = (await within(END_MS, promise).finally(stop)) ?? {};
    const text = handle && (await read(connection, handle).catch(ignore));
    if (handle) root.post('IO.close', { handle });
    if (!text)
      throw new TabwireError(
        'There is no profile: the tab was closed or stuck before Chrome gave up its trace. Profile steps that leave it open.',
      );
    return { events: JSON.parse(text).traceEvents, isCut: dataLossOccurred };
  };
}

export class Tracer implements TabPlugin {
  readonly name = 'tracer';
  readonly #tab: Tab;

  constructor(tab: Tab) {
    this.#tab = tab;
  }

  /** Returns the function that ends the trace. It must be called, also when the call has been cancelled. */
  async start(view: TabView, categories: string[]): Promise<() => Promise<RecordedTrace>> {
    const tab = this.#tab;
    const dropping = tab.connection.sessions.map((session) => tab.debugging.dropOptimisedCode(session));
    await view.askUnless(Promise.allSettled(dropping), () => false, DEOPTIMISING_MS);
    const end = await startTrace(tab.connection, categories);
    tab.isTraced = true;
    return () => {
      tab.isTraced = false;
      return end();
    };
  }
}
