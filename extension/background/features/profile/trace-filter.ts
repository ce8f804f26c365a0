// Takes out of a trace what is not the tab's. Chrome traces whole processes, and one process may also run a frame
// that is out of reach, or another tab of the site, such as this one's opener.
import { endOf, frameOf, outermost, type ProfileNode, type TraceEvent, threadOf } from './trace.ts';

/** Whose work was running at a moment. A task may name no frame at all, such as one that only resolves a promise. */
type Owner = 'tab' | 'other' | 'unknown';
type OwnerAt = (ts: number) => Owner;

export interface TraceScope {
  frameIds: Set<string>;
  mayShow(url: string): boolean;
}

/** `spans` are in order, and do not overlap. */
function spanAt(spans: TraceEvent[], ts: number): TraceEvent | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((spans[middle] as TraceEvent).ts <= ts) low = middle + 1;
    else high = middle;
  }
  const span = spans[low - 1];
  return span && ts <= endOf(span) ? span : undefined;
}

function ownersOn(thread: TraceEvent[], frameIds: Set<string>): OwnerAt {
  const named = thread.filter(frameOf);
  const isOfTab = (event: TraceEvent) => frameIds.has(frameOf(event) ?? '');
  const tasks = outermost(thread.filter(({ dur }) => dur));
  const [tabTasks, otherTasks] = [true, false].map(
    (ofTab) => new Set(named.flatMap((event) => (isOfTab(event) === ofTab && spanAt(tasks, event.ts)) || [])),
  ) as [Set<TraceEvent>, Set<TraceEvent>];
  // One task runs the animation callbacks of all frames in a page.
  const othersCalls = outermost(named.filter((event) => event.dur && !isOfTab(event)));
  return (ts) => {
    const task = spanAt(tasks, ts);
    if (!task || spanAt(othersCalls, ts)) return task ? 'other' : 'unknown';
    return tabTasks.has(task) ? 'tab' : otherTasks.has(task) ? 'other' : 'unknown';
  };
}

/** By thread, for the processes in which the tab was at work. Those that it had to itself count as `tab` throughout. */
function ownersIn(events: TraceEvent[], frameIds: Set<string>): Map<string, OwnerAt> {
  const isOfTab = (event: TraceEvent) => frameIds.has(frameOf(event) ?? '');
  const owners = new Map<string, OwnerAt>();
  for (const process of Map.groupBy(events, ({ pid }) => pid).values()) {
    const named = process.filter(frameOf);
    if (!named.some(isOfTab)) continue;
    const isShared = !named.every(isOfTab);
    const tabWorkers = new Set(named.filter(isOfTab).map(({ args }) => args?.data?.workerThreadId));
    for (const [key, thread] of Map.groupBy(process, threadOf)) {
      const isWorker = thread.some(
        ({ name, args }) => name === 'thread_name' && /worker thread/i.test(args?.name ?? ''),
      );
      if (isWorker) owners.set(key, () => (tabWorkers.has(thread[0]?.tid) ? 'tab' : 'other'));
      else owners.set(key, isShared ? ownersOn(thread, frameIds) : () => 'tab');
    }
  }
  return owners;
}

/** One profile's chunks, with the samples of others made idle, and without the functions that only those had. */
function chunksOfTab(start: TraceEvent, chunks: TraceEvent[], ownerAt: OwnerAt, scope: TraceScope): TraceEvent[] {
  const nodes = new Map(
    chunks.flatMap(({ args }) => args?.data?.cpuProfile?.nodes ?? []).map((node) => [node.id, node]),
  );
  const stackOf = (id = 0): ProfileNode[] => {
    const stack: ProfileNode[] = [];
    for (let node = nodes.get(id); node; node = nodes.get(node.parent ?? 0)) stack.push(node);
    return stack;
  };
  const urlsOf = (id: number) => stackOf(id).flatMap(({ callFrame }) => callFrame.url || []);
  let at = start.args?.data?.startTime ?? start.ts;
  const sampled = chunks.map(({ args }) =>
    (args?.data?.cpuProfile?.samples ?? []).map((id, index) => {
      at += args?.data?.timeDeltas?.[index] ?? 0;
      return { id, owner: ownerAt(at) };
    }),
  );
  const idsOf = (owner: Owner) => [...new Set(sampled.flat().flatMap((each) => (each.owner === owner ? each.id : [])))];
  const othersScripts = new Set(idsOf('other').flatMap(urlsOf)).difference(new Set(idsOf('tab').flatMap(urlsOf)));
  const shown = (ids: number[], isOthers: (url: string) => boolean) =>
    new Set(ids.filter((id) => urlsOf(id).every((url) => scope.mayShow(url) && !isOthers(url))));
  const keptIds = {
    tab: shown(idsOf('tab'), () => false),
    unknown: shown(idsOf('unknown'), (url) => othersScripts.has(url)),
    other: new Set<number>(),
  };
  const kept = new Set([...keptIds.tab, ...keptIds.unknown].flatMap(stackOf));
  const root = nodes.values().find(({ parent }) => parent === undefined);
  if (!root) return [];
  const idle = { id: nodes.keys().reduce((a, b) => Math.max(a, b)) + 1, parent: root.id, callFrame: IDLE };
  return chunks.map((chunk, index) => {
    const data = chunk.args?.data;
    if (!data?.cpuProfile) return chunk;
    const cpuProfile = {
      nodes: (data.cpuProfile.nodes ?? []).flatMap((node) =>
        node === root ? [root, idle] : kept.has(node) ? node : [],
      ),
      samples: sampled[index]?.map(({ id, owner }) => (keptIds[owner].has(id) ? id : idle.id)),
    };
    return { ...chunk, args: { data: { ...data, cpuProfile } } };
  });
}

const IDLE = { functionName: '(idle)', scriptId: 0 };

export function eventsOfTab(events: TraceEvent[], scope: TraceScope): TraceEvent[] {
  const owners = ownersIn(events, scope.frameIds);
  const isKept = (event: TraceEvent): boolean => {
    const { name, ph, cat, ts, args } = event;
    const ownerAt = owners.get(threadOf(event));
    const frameId = frameOf(event);
    if (!ownerAt || name === 'ProfileChunk' || (args?.data?.url && !scope.mayShow(args.data.url))) return false;
    if (ph === 'M' || name === 'Profile') return true;
    if (frameId) return scope.frameIds.has(frameId);
    // A `performance.measure` is dated back to its start, which may lie in another tab's task, so the time of the call
    // is used.
    const owner = ownerAt(cat?.includes('user_timing') ? (args?.callTime ?? args?.data?.callTime ?? 0) : ts);
    return owner === 'tab' || (owner === 'unknown' && !args?.data && !cat?.includes('user_timing'));
  };
  const chunks = events.filter(({ name }) => name === 'ProfileChunk').sort((a, b) => a.ts - b.ts);
  return events.filter(isKept).flatMap((event) => {
    const ownerAt = event.name === 'Profile' && owners.get(threadOf(event));
    if (!ownerAt) return event;
    const its = chunks.filter(({ pid, id }) => pid === event.pid && id === event.id);
    return [event, ...chunksOfTab(event, its, ownerAt, scope)];
  });
}
