// Reads Chrome's trace events: which stacks the time went to, and how much to style and layout.
import { isExtensionScript, type ScriptPosition } from '../../model/stack.ts';

export interface ProfileNode {
  id: number;
  parent?: number;
  callFrame: { functionName: string; url?: string; lineNumber?: number; columnNumber?: number };
}

interface EventData {
  frame?: string;
  url?: string;
  callTime?: number;
  workerThreadId?: number;
  startTime?: number;
  timeDeltas?: number[];
  cpuProfile?: { nodes?: ProfileNode[]; samples?: number[] };
}

/** Times are in microseconds. */
export interface TraceEvent {
  name: string;
  cat?: string;
  ph?: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
  id?: string;
  args?: { name?: string; frame?: string; callTime?: number; data?: EventData; beginData?: EventData };
}

/** The time during which one stack of the page's scripts was running. */
export interface StackTime {
  /** Innermost first, each function at its start. */
  stack: ScriptPosition[];
  ms: number;
  /** Of that, in style and layout that it forced. */
  layoutMs: number;
  inWorker: boolean;
}

export interface TraceTimes {
  stacks: StackTime[];
  layoutMs: number;
  paintMs: number;
  garbageMs: number;
}

const LAYOUT = ['UpdateLayoutTree', 'Layout'];
const PAINT = ['PrePaint', 'Paint', 'Layerize'];

export const threadOf = ({ pid, tid }: TraceEvent): string => `${pid} ${tid}`;
export const frameOf = ({ args }: TraceEvent): string | undefined =>
  args?.data?.frame || args?.beginData?.frame || args?.frame;
export const endOf = ({ ts, dur = 0 }: TraceEvent): number => ts + dur;
const totalMs = (events: TraceEvent[]): number => events.reduce((sum, { dur = 0 }) => sum + dur / 1000, 0);

/** In order, without those that lie inside another. */
export function outermost(events: TraceEvent[], names?: string[]): TraceEvent[] {
  let end = 0;
  return events
    .filter(({ name }) => !names || names.includes(name))
    .sort((a, b) => a.ts - b.ts || endOf(b) - endOf(a))
    .filter((event) => {
      const isOutside = event.ts >= end;
      end = Math.max(end, endOf(event));
      return isOutside;
    });
}

/** The processes in which this frame was at work. */
export function processesOf(events: TraceEvent[], frameId: string): Set<number> {
  const named = events.filter((event) => frameOf(event) === frameId);
  return new Set(named.map(({ pid }) => pid));
}

/** Empty where Tabwire's script was the innermost. Where it only wraps the page's code, its frames are left out. */
function stackOf(leaf: ProfileNode, nodes: Map<number, ProfileNode>): ScriptPosition[] {
  const stack: ScriptPosition[] = [];
  for (let node: ProfileNode | undefined = leaf; node; node = nodes.get(node.parent ?? 0)) {
    const { url, functionName: name, lineNumber: line = 0, columnNumber: column = 0 } = node.callFrame;
    if (url && isExtensionScript(url) && stack.length === 0) break;
    if (url && !isExtensionScript(url)) stack.push({ url, line, column, name });
  }
  return stack;
}

function addProfile(
  times: TraceTimes,
  start: TraceEvent,
  chunks: TraceEvent[],
  layouts: TraceEvent[],
  inWorker: boolean,
): void {
  const parts = chunks.sort((a, b) => a.ts - b.ts).flatMap(({ args }) => args?.data ?? []);
  const nodes = new Map(parts.flatMap(({ cpuProfile }) => cpuProfile?.nodes ?? []).map((node) => [node.id, node]));
  const deltas = parts.flatMap(({ timeDeltas }) => timeDeltas ?? []);
  const byNode = new Map<number, { ms: number; layoutMs: number }>();
  let [at, next] = [start.args?.data?.startTime ?? start.ts, 0];
  for (const [index, id] of parts.flatMap(({ cpuProfile }) => cpuProfile?.samples ?? []).entries()) {
    at += deltas[index] ?? 0;
    while (next < layouts.length && endOf(layouts[next] as TraceEvent) < at) next++;
    const ms = (deltas[index + 1] ?? 0) / 1000;
    const time = byNode.get(id) ?? { ms: 0, layoutMs: 0 };
    time.ms += ms;
    if ((layouts[next]?.ts ?? Number.POSITIVE_INFINITY) <= at) time.layoutMs += ms;
    byNode.set(id, time);
  }
  for (const [id, time] of byNode) {
    const node = nodes.get(id);
    const stack = node ? stackOf(node, nodes) : [];
    if (node?.callFrame.functionName === '(garbage collector)') times.garbageMs += time.ms;
    else if (stack.length > 0) times.stacks.push({ stack, inWorker, ...time });
  }
}

export function timesIn(events: TraceEvent[]): TraceTimes {
  const times: TraceTimes = { stacks: [], layoutMs: 0, paintMs: 0, garbageMs: 0 };
  for (const thread of new Set(events.map(threadOf))) {
    const onThread = events.filter((event) => threadOf(event) === thread);
    const layouts = outermost(onThread, LAYOUT);
    times.layoutMs += totalMs(layouts);
    times.paintMs += totalMs(outermost(onThread, PAINT));
    const inWorker = onThread.some(({ name, args }) => name === 'thread_name' && /worker/i.test(args?.name ?? ''));
    for (const start of onThread.filter(({ name }) => name === 'Profile')) {
      const chunks = events.filter(
        ({ name, pid, id }) => name === 'ProfileChunk' && pid === start.pid && id === start.id,
      );
      addProfile(times, start, chunks, layouts, inWorker);
    }
  }
  times.stacks.sort((a, b) => b.ms - a.ms);
  return times;
}
