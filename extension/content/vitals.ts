// Web vitals with their causes, from the entries that the browser has buffered since the page loaded.
import { onCLS, onFCP, onINP, onLCP, onTTFB } from 'web-vitals/attribution';

/** Buffered entries reach an observer a moment after it starts, and some are handled when the page is idle. */
const COLLECT_MS = 400;
const SLOW_FILES = 5;

const ms = (value: number): string => `${Math.round(value)} ms`;

function resourceLines(): string[] {
  const files = performance.getEntriesByType('resource') as PerformanceResourceTiming[];
  const kilobytes = (bytes: number) => `${Math.round(bytes / 1000)} kB`;
  const slowest = files.toSorted((a, b) => b.duration - a.duration).slice(0, SLOW_FILES);
  const lines = slowest.map((file) => {
    const blocks = 'renderBlockingStatus' in file && file.renderBlockingStatus === 'blocking';
    return `${ms(file.duration)} ${kilobytes(file.encodedBodySize)}${blocks ? ' render-blocking' : ''} ${file.name.replace(location.origin, '').slice(0, 200)}`;
  });
  const total = kilobytes(files.reduce((sum, file) => sum + file.encodedBodySize, 0));
  return files.length > 0 ? [[`${files.length} files, ${total}; the slowest:`, ...lines].join('\n')] : [];
}

export default async function measure(): Promise<string[]> {
  const lines = new Map([
    ['TTFB', 'TTFB: not measured'],
    ['FCP', 'FCP: not measured, as happens when a page loads while hidden; reload it with navigate first'],
    ['LCP', 'LCP: not measured, as happens when a page loads while hidden; reload it with navigate first'],
    ['CLS', 'CLS 0, good'],
    ['INP', 'INP: no slow interaction so far'],
  ]);
  const note = ({ name, value, rating }: { name: string; value: number; rating: string }, cause: string) =>
    lines.set(
      name,
      `${name} ${name === 'CLS' ? Number(value.toFixed(3)) : ms(value)}, ${rating.replace('-', ' ')}${cause && `: ${cause}`}`,
    );
  const always = { reportAllChanges: true };
  onTTFB((metric) =>
    note(
      metric,
      `connecting ${ms(metric.attribution.connectionDuration)}, server ${ms(metric.attribution.requestDuration)}`,
    ),
  );
  onFCP((metric) => note(metric, `${ms(metric.attribution.firstByteToFCP)} after the first byte`), always);
  onLCP((metric) => {
    const {
      target = 'a removed element',
      url,
      resourceLoadDelay,
      resourceLoadDuration,
      elementRenderDelay,
    } = metric.attribution;
    const loading = url
      ? ` ${url.slice(0, 200)}, found after ${ms(resourceLoadDelay)}, loaded in ${ms(resourceLoadDuration)}`
      : '';
    note(metric, `${target}${loading}, drawn after ${ms(elementRenderDelay)} more`);
  }, always);
  onCLS((metric) => {
    const { largestShiftTarget, largestShiftTime = 0 } = metric.attribution;
    note(metric, largestShiftTarget ? `${largestShiftTarget} moved most, at ${ms(largestShiftTime)}` : '');
  }, always);
  onINP((metric) => {
    const { interactionTarget, inputDelay, processingDuration, presentationDelay, longestScript } = metric.attribution;
    const script = longestScript ? `, most in ${longestScript.entry.invoker} ${longestScript.entry.sourceURL}` : '';
    note(
      metric,
      `${interactionTarget}; waiting ${ms(inputDelay)}, handlers ${ms(processingDuration)}${script}, drawing ${ms(presentationDelay)}`,
    );
  }, always);
  const long: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => long.push(...list.getEntries()));
  observer.observe({ type: 'long-animation-frame', buffered: true });
  await scheduler.postTask(() => observer.disconnect(), { delay: COLLECT_MS });
  const [longest] = long.toSorted((a, b) => b.duration - a.duration) as PerformanceLongAnimationFrameTiming[];
  const [script] = longest?.scripts.toSorted((a, b) => b.duration - a.duration) ?? [];
  const blocking = longest
    ? [
        `${long.length} long frames, the longest ${ms(longest.duration)}${script ? ` in ${script.invoker.slice(0, 200)} ${script.sourceFunctionName}`.trimEnd() : ''}`,
      ]
    : [];
  return [...lines.values(), ...blocking, ...resourceLines()];
}
