// profile: runs steps under Chrome's tracing, and says where the page's time went.

import { ignore, within } from '../../../../protocol/async.ts';
import { TabwireError } from '../../../../protocol/errors.ts';
import { own, say } from '../../../shared/phrase.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { Answer } from '../../model/result.ts';
import { MAPPING_MS, positionMapper } from '../../page/sources/map-positions.ts';
import { functionNameInSource } from '../../page/sources/script-text.ts';
import { SourceMaps } from '../../page/sources/source-maps.ts';
import type { Feature } from '../../server/feature.ts';
import type { Turns } from '../../server/turns.ts';
import type { WorkerParts } from '../../server/worker-parts.ts';
import { outputFile } from '../../tools/output-file.ts';
import type { Call, StepsTool } from '../../tools/tool.ts';
import { libraryBundles, type Profile, type ProfiledCall, profileOf } from './profile.ts';
import { RenderWatch } from './renders.ts';
import { type TraceEvent, timesIn } from './trace.ts';
import { DEVTOOLS_CATEGORIES, TASKS_CATEGORY, traceFile } from './trace-file.ts';
import { eventsOfTab } from './trace-filter.ts';
import { type RecordedTrace, Tracer } from './tracing.ts';
import { LISTED_FUNCTIONS, profileSections } from './words.ts';

/** Chrome records one trace at a time. */
const TRACING_QUEUE = 'a profile running';
const CATEGORIES = ['disabled-by-default-v8.cpu_profiler', 'devtools.timeline', TASKS_CATEGORY];
/** A trace has too many kinds of event to be sure that none gives away something of a frame that is out of reach. */
const NO_TRACE = 'A frame that is out of reach was in the page, and a saved trace could show it. Leave path out.';

/** Notes the tab's frames until it is stopped, since one may come and go within a step. */
function watchFrames(view: TabView) {
  const [reached, barred] = [new Set<string>(), new Set<string>()];
  const look = () => {
    for (const { id } of view.frames) reached.add(id);
    for (const { id } of view.barredFrames) barred.add(id);
    if (view.hasPage && !view.reachesFrame(view.top)) barred.add(view.top.id);
  };
  look();
  const stops = [view.on('Page.frameNavigated', look), view.on('Runtime.executionContextCreated', look)];
  return () => {
    for (const stop of stops) stop();
    return { frameIds: reached.difference(barred), sawBarred: barred.size > 0 };
  };
}

async function locatedProfile(view: TabView, events: TraceEvent[]): Promise<Profile> {
  const times = timesIn(events);
  const locate = await positionMapper(
    view,
    times.stacks.flatMap(({ stack }) => stack),
    libraryBundles(times),
  );
  const profile = profileOf(times, locate);
  const restoreName = async ({ position: { url, line, column, name = '' }, place }: ProfiledCall) => {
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

/** Waits for the calls that are tracing already. Returns the function that lets the next one go. */
async function takeTracingTurn(turns: Turns, call: Call): Promise<() => void> {
  const turn = { owner: call, signal: call.signal, interrupt: ignore };
  await turns.take(TRACING_QUEUE, turn);
  return () => turns.end(TRACING_QUEUE, turn);
}

const profileTool = (turns: Turns): StepsTool<'profile'> => ({
  doing: 'profiling',
  async run(steps, { path, overwrite }) {
    const { call } = steps;
    const file = path ? await outputFile(call, { path, overwrite }, ['.json']) : undefined;
    const { view } = await steps.firstTab();
    if (file && view.barredFrames.length > 0) throw new TabwireError(NO_TRACE);
    const endTurn = await takeTracingTurn(turns, call);
    const endTrace = await view
      .use(Tracer)
      .start(view, file ? [...CATEGORIES, ...DEVTOOLS_CATEGORIES] : CATEGORIES)
      .catch((error: unknown) => {
        endTurn();
        throw error;
      });
    const watch = new RenderWatch(view, !!file);
    const endFrames = watchFrames(view);
    // A page that a remote agent may reach can run scripts from sites that it may not, and those still count as the
    // page's code.
    const mayShow = (url: string) => !url.startsWith('http') || call.browser.mayBeShown([url]);
    const explain = async (trace: RecordedTrace): Promise<Answer> => {
      view.signal.throwIfAborted();
      view.mainWorld();
      const { frameIds, sawBarred } = endFrames();
      const events = eventsOfTab(trace.events, { frameIds, mayShow });
      const located = await locatedProfile(view, events);
      const cut = trace.isCut && say`the trace ran full, so its end is missing; profile fewer steps`;
      const sections = [...profileSections(located, await watch.stop()), cut];
      if (!file) return { sections };
      if (sawBarred) return { sections: [...sections, say`No trace was saved. ${own(NO_TRACE)}`], isError: true };
      return { sections: [...sections, await file.write(traceFile(events, view.top, call.mask))] };
    };
    return steps
      .run({
        hidesLongTasks: true,
        before: () => watch.renew(),
        async after() {
          const [trace] = await Promise.all([endTrace().finally(endTurn), watch.stop()]);
          return explain(trace);
        },
      })
      .finally(endFrames);
  },
});

export const profile = ({ turns }: WorkerParts) => ({ tools: { profile: profileTool(turns) } }) satisfies Feature;
