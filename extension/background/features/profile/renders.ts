// The worker's side of watching components render.
import * as z from 'zod';
import { ignore, within } from '../../../../protocol/async.ts';
import type watchRenders from '../../../content/renders/main.ts';
import watchSource from '../../../content/renders/main.ts?source';
import { REASON_KINDS, type Renders } from '../../../shared/renders.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { ExecutionContext } from '../../cdp/frames.ts';
import { bundled, callOn, evaluate, expression } from '../../cdp/page-functions.ts';

const ANSWER_MS = 3000;

const name = z.string().transform((text) => text.slice(0, 200));
const rendersSchema = z.array(
  z.object({
    component: name,
    count: z.number(),
    reasons: z.array(z.object({ kind: z.enum(REASON_KINDS), name: name.optional() })),
  }),
);

/** Runs in the page, on the function that stops the watching. */
function callItself(this: () => unknown): unknown {
  return this();
}

/** Starts watching in one document. `stop` works even if the call has been cancelled. */
function watchIn(
  { session, uniqueId }: ExecutionContext,
  keepsMarks: boolean,
): { started: Promise<unknown>; stop(): Promise<Renders[]> } {
  const watching = expression(bundled<typeof watchRenders>(watchSource), keepsMarks);
  const started = evaluate({ session, uniqueId }, watching, {
    awaitPromise: false,
    returnByValue: false,
    silent: true,
  });
  const stop = async () => {
    const { objectId = '' } = (await started).result;
    const { result } = await callOn({ session, objectId }, callItself, [], { silent: true });
    session.post('Runtime.releaseObject', { objectId });
    return rendersSchema.parse(result.value);
  };
  return { started: started.catch(ignore), stop: () => stop().catch(() => []) };
}

export class RenderWatch {
  readonly #view: TabView;
  readonly #keepsMarks: boolean;
  readonly #seen: Renders[] = [];
  #watches: ReturnType<typeof watchIn>[] = [];

  /** `keepsMarks` is for a trace that will be opened in DevTools. */
  constructor(view: TabView, keepsMarks: boolean) {
    this.#view = view;
    this.#keepsMarks = keepsMarks;
  }

  /** Call before each step, since the last one may have brought new documents and roots. */
  async renew(): Promise<void> {
    const view = this.#view;
    if (view.dialog || view.loading.fetching) return;
    await this.stop();
    this.#watches = view.frames.map((frame) => watchIn(view.mainWorld(frame), this.#keepsMarks));
    await within(ANSWER_MS, Promise.all(this.#watches.map(({ started }) => started)));
  }

  /** Returns all renders so far, by component. */
  async stop(): Promise<Renders[]> {
    const stopping = this.#watches.splice(0).map(async (watch) => this.#seen.push(...(await watch.stop())));
    await within(this.#view.dialog ? 0 : ANSWER_MS, Promise.all(stopping));
    return [...Map.groupBy(this.#seen, ({ component }) => component)].map(([component, all]) => ({
      component,
      count: all.reduce((sum, { count }) => sum + count, 0),
      reasons: [
        ...new Map(all.flatMap(({ reasons }) => reasons).map((each) => [`${each.kind} ${each.name}`, each])).values(),
      ],
    }));
  }
}
