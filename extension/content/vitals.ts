// Web vitals with their causes, from the entries that the browser has buffered since the page loaded.
import { type Metric, onCLS, onFCP, onINP, onLCP, onTTFB } from 'web-vitals/attribution';
import { address, bare, joined, own, type Phrase, say } from '../shared/phrase.ts';

/** Buffered entries reach an observer a moment after it starts, and some are handled when the page is idle. */
const COLLECT_MS = 400;
const SLOW_FILES = 5;

const ms = (value: number): Phrase => say`${Math.round(value)} ms`;
const short = (text: string | undefined): Phrase => text && bare(text, { max: 200 });

function resourceLines(): Phrase {
  const files = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  const kilobytes = (bytes: number) => say`${Math.round(bytes / 1000)} kB`;
  const slowest = files.toSorted((a, b) => b.duration - a.duration).slice(0, SLOW_FILES);
  const lines = slowest.map((file) => {
    const blocks = 'renderBlockingStatus' in file && file.renderBlockingStatus === 'blocking';
    const url = address(file.name.replace(location.origin, ''), { max: 200 });
    return joined(' ', ms(file.duration), kilobytes(file.encodedBodySize), blocks && 'render-blocking', url);
  });
  const total = kilobytes(files.reduce((sum, file) => sum + file.encodedBodySize, 0));
  return files.length > 0 && joined('\n', say`${files.length} files, ${total}; the slowest:`, ...lines);
}

/** Gives the lines as JSON. */
export default async function measure(): Promise<string> {
  const unmeasured = say`not measured, as happens when a page loads while hidden; reload it with navigate first`;
  const lines = new Map<Metric['name'], Phrase>([
    ['TTFB', say`TTFB: not measured`],
    ['FCP', say`FCP: ${unmeasured}`],
    ['LCP', say`LCP: ${unmeasured}`],
    ['CLS', say`CLS 0, good`],
    ['INP', say`INP: no slow interaction so far`],
  ]);
  const note = ({ name, value, rating }: Metric, cause: Phrase) => {
    const amount = name === 'CLS' ? Number(value.toFixed(3)) : ms(value);
    lines.set(name, say`${name} ${amount}, ${own(rating.replace('-', ' '))}${cause && say`: ${cause}`}`);
  };
  const always = { reportAllChanges: true };
  onTTFB((metric) => {
    const { connectionDuration, requestDuration } = metric.attribution;
    note(metric, say`connecting ${ms(connectionDuration)}, server ${ms(requestDuration)}`);
  });
  onFCP((metric) => note(metric, say`${ms(metric.attribution.firstByteToFCP)} after the first byte`), always);
  onLCP((metric) => {
    const { target, url, resourceLoadDelay, resourceLoadDuration, elementRenderDelay } = metric.attribution;
    const loading =
      url &&
      say` ${address(url, { max: 200 })}, found after ${ms(resourceLoadDelay)}, loaded in ${ms(resourceLoadDuration)}`;
    note(metric, say`${short(target) || 'a removed element'}${loading}, drawn after ${ms(elementRenderDelay)} more`);
  }, always);
  onCLS((metric) => {
    const { largestShiftTarget, largestShiftTime = 0 } = metric.attribution;
    note(metric, largestShiftTarget && say`${short(largestShiftTarget)} moved most, at ${ms(largestShiftTime)}`);
  }, always);
  onINP((metric) => {
    const { interactionTarget, inputDelay, processingDuration, presentationDelay, longestScript } = metric.attribution;
    const script =
      longestScript && say`, most in ${short(longestScript.entry.invoker)} ${short(longestScript.entry.sourceURL)}`;
    note(
      metric,
      say`${short(interactionTarget)}; waiting ${ms(inputDelay)}, handlers ${ms(processingDuration)}${script}, drawing ${ms(presentationDelay)}`,
    );
  }, always);
  const long: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => long.push(...list.getEntries()));
  observer.observe({ type: 'long-animation-frame', buffered: true });
  await scheduler.postTask(() => observer.disconnect(), { delay: COLLECT_MS });
  const [longest] = long.toSorted((a, b) => b.duration - a.duration) as PerformanceLongAnimationFrameTiming[];
  const [script] = longest?.scripts.toSorted((a, b) => b.duration - a.duration) ?? [];
  const culprit = script && joined(' ', ' in', short(script.invoker), short(script.sourceFunctionName));
  const blocking = longest && say`${long.length} long frames, the longest ${ms(longest.duration)}${culprit}`;
  return JSON.stringify([...lines.values(), blocking, resourceLines()]);
}
