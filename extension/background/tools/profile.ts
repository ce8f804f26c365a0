// profile: runs steps under Chrome's tracing, and says where the page's time went.
import { within } from '../../../protocol/async.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { say } from '../../shared/phrase.ts';
import type { TabView } from '../access/tab-view.ts';
import type { Trace } from '../cdp/tracing.ts';
import { type Call, type Profile, profileOf } from '../model/profile.ts';
import type { Answer } from '../model/result.ts';
import { processesOf, type TraceEvent, timesIn } from '../model/trace.ts';
import { RenderWatch } from '../page/renders.ts';
import { locator, MAPPING_MS } from '../page/sources/places.ts';
import { functionNameInSource } from '../page/sources/script-text.ts';
import { SourceMaps } from '../page/sources/source-maps.ts';
import { LISTED_FUNCTIONS, profileSections } from '../render/profile.ts';
import { outputFile } from './output-file.ts';
import type { StepsTool } from './tool.ts';
import { DEVTOOLS_CATEGORIES, traceFile } from './trace-file.ts';

const CATEGORIES = ['disabled-by-default-v8.cpu_profiler', 'devtools.timeline'];

function refuseBarredFrames(view: TabView): void {
  if (view.barredFrames.length > 0)
    throw new TabwireError(
      'This page has a frame that is out of reach, which a saved trace would show. Leave path out.',
    );
}

/** Frames of other sites have processes of their own. */
function inReach(view: TabView, events: TraceEvent[]): TraceEvent[] {
  const processes = view.barredFrames.length > 0 && processesOf(events, view.top.id);
  return processes ? events.filter(({ pid }) => processes.has(pid)) : events;
}

async function locatedProfile(view: TabView, events: TraceEvent[]): Promise<Profile> {
  const times = timesIn(events);
  const locate = await locator(
    view,
    times.stacks.flatMap(({ stack }) => stack),
  );
  const profile = profileOf(times, locate);
  const restoreName = async ({ position: { url, line, column, name = '' }, place }: Call) => {
    place.name = functionNameInSource(
      await within(MAPPING_MS, SourceMaps.of(view).mapOf(view, url)),
      name,
      line,
      column,
    );
  };
  const listed = profile.functions.slice(0, LISTED_FUNCTIONS);
  await Promise.all(listed.flatMap((cost) => (cost.caller ? [cost, cost.caller] : [cost])).map(restoreName));
  return profile;
}

export const profile: StepsTool<'profile'> = {
  doing: 'profiling',
  async run(steps, { path, overwrite }) {
    const { call } = steps;
    const file = path ? await outputFile(call, { path, overwrite }, ['.json']) : undefined;
    const { view } = await steps.firstTab();
    if (file) refuseBarredFrames(view);
    const endTurn = await steps.takeTracingTurn();
    const endTrace = await view
      .startTrace(file ? [...CATEGORIES, ...DEVTOOLS_CATEGORIES] : CATEGORIES)
      .catch((error: unknown) => {
        endTurn();
        throw error;
      });
    const watch = new RenderWatch(view);
    const explain = async (trace: Trace): Promise<Answer> => {
      view.signal.throwIfAborted();
      view.mainWorld();
      const located = await locatedProfile(view, inReach(view, trace.events));
      const cut = trace.isCut && say`the trace ran full, so its end is missing; profile fewer steps`;
      const sections = [...profileSections(located, await watch.stop()), cut];
      if (!file) return { sections };
      refuseBarredFrames(view);
      return { sections: [...sections, await file.write(traceFile(trace.events, view.top, call.mask))] };
    };
    const result = await steps.run({
      before: () => watch.renew(),
      async after() {
        const [trace] = await Promise.all([endTrace().finally(endTurn), watch.stop()]);
        return explain(trace);
      },
    });
    return {
      ...result,
      reports: result.reports.map(({ tab, report }) => ({ tab, report: { ...report, longTaskMs: undefined } })),
    };
  },
};
