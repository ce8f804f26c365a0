// Turns positions in served scripts into places in the developer's own files.
import { isIgnored, LEAST_UPPER_BOUND, originalPositionFor } from '@jridgewell/trace-mapping';
import { parseUrl } from '../../../protocol/address.ts';
import { within } from '../../../protocol/async.ts';
import { clip } from '../../shared/text.ts';
import type { Tab } from '../tab/tab.ts';
import { mapOf, type SourceMap } from './maps.ts';
import { listScripts, sourcesOf } from './scripts.ts';
import type { Position } from './stack.ts';

/** A reply waits this long for maps. Those that come later serve the next one. */
const MAPPING_MS = 2000;
const MAX_FILES = 20;

export interface Place {
  /** Such as `src/cart.ts:42`. */
  text: string;
  name?: string;
  isLibrary: boolean;
}

export type Locate = (position: Position) => Place;

export function shortPath(address: string, pageUrl: string | undefined): string {
  const url = parseUrl(address);
  if (!url || url.protocol === 'data:') return clip(address, 120);
  if (!/^https?:$/.test(url.protocol))
    return decodeURI(url.pathname).replace(/^\/(?:\(.*?\)\/)?(?:\.\/)?/, url.protocol === 'file:' ? '/' : '');
  const path = url.pathname.replace(/^\/@fs\//, '//');
  return url.origin === parseUrl(pageUrl ?? '')?.origin ? path.slice(1) || '(page)' : url.host + path;
}

function original(
  map: SourceMap | undefined,
  { line, column }: Position,
): { source: string; line: number; ignored: boolean } | undefined {
  if (!map) return undefined;
  try {
    const needle = { line: line + 1, column: Math.max(column, 0) };
    const before = originalPositionFor(map, needle);
    const found = before.source === null ? originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND }) : before;
    return found.source === null
      ? undefined
      : { source: found.source, line: found.line, ignored: isIgnored(map, found.source) };
  } catch {
    return undefined;
  }
}

export function placeOf(position: Position, map: SourceMap | undefined, pageUrl: string | undefined): Place {
  const mapped = original(map, position);
  const source = mapped?.source ?? position.url;
  // In unmapped code a line may be the whole file.
  const where = mapped
    ? mapped.line
    : position.column > 300
      ? `${position.line + 1}:${position.column + 1}`
      : position.line + 1;
  const isLibrary = !!mapped?.ignored || /node_modules\/|\/@(?:vite|react-refresh)/.test(source);
  return {
    text: `${clip(shortPath(source, pageUrl), 200).replace(/\s/g, ' ')}:${where}`,
    name: position.name,
    isLibrary,
  };
}

/** Loads the maps that these positions need. Without a driver, or with a page that cannot answer, they stay as they are. */
export async function locator(tab: Tab | undefined, positions: Position[]): Promise<Locate> {
  const maps = new Map<string, SourceMap | undefined>();
  const urls = [...new Set(positions.map(({ url }) => url))]
    .filter((url) => !url.includes('/node_modules/'))
    .slice(0, MAX_FILES);
  const load = async (driver: Tab) => {
    if (urls.some((url) => !sourcesOf(driver).mapUrls.has(url) && !sourcesOf(driver).maps.has(url))) {
      await Promise.all(driver.connection.sessions.map((session) => listScripts(driver, session, urls)));
    }
    await Promise.all(urls.map(async (url) => maps.set(url, await mapOf(driver, url))));
  };
  if (tab?.frames.top && !tab.dialog && !tab.loading.fetching && urls.length > 0) await within(MAPPING_MS, load(tab));
  return (position) => placeOf(position, maps.get(position.url), tab?.frames.top?.url);
}

/** The first place in the developer's own code, or failing that the first of all. */
export function bestPlace(stack: Position[], locate: Locate): Place | undefined {
  const places = stack.map(locate);
  return places.find(({ isLibrary }) => !isLibrary) ?? places[0];
}

export function stackLines(stack: Position[], locate: Locate): string[] {
  const lines: string[] = [];
  let folded = 0;
  for (const place of [...stack.map(locate), undefined]) {
    if (place?.isLibrary) {
      folded++;
      continue;
    }
    if (folded > 0) lines.push(`… ${folded} in libraries`);
    folded = 0;
    if (place) lines.push(place.name ? `at ${clip(place.name, 60)} (${place.text})` : `at ${place.text}`);
  }
  return lines;
}
