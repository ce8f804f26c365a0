// Turns positions in served scripts into places in the developer's own files.
import { isIgnored, LEAST_UPPER_BOUND, originalPositionFor } from '@jridgewell/trace-mapping';
import { isWebUrl, parseUrl } from '../../../../protocol/address.ts';
import { within } from '../../../../protocol/async.ts';
import { clip } from '../../../shared/text.ts';
import type { TabView } from '../../access/tab-view.ts';
import type { Place, Position } from '../../model/stack.ts';
import type { SourceMap } from './load-map.ts';
import { SourceMaps } from './source-maps.ts';

/** A reply waits this long for maps. Those that come later serve the next one. */
export const MAPPING_MS = 2000;
const MAX_FILES = 20;
/** Further along than this, a line of unmapped code may be the whole file. */
const LONG_LINE_CHARS = 300;

export type Locate = (position: Position) => Place;

/** Unlike `decodeURI`, this leaves a lone `%` as it is. */
function decodePath(path: string): string {
  return new URLSearchParams(`path=${path.replace(/[+&]/g, encodeURIComponent)}`).get('path') ?? path;
}

function shortPath(address: string, pageUrl: string | undefined): string {
  const url = parseUrl(address);
  if (!url || url.protocol === 'data:') return clip(address, 120);
  if (!isWebUrl(url))
    return decodePath(url.pathname).replace(/^\/(?:\(.*?\)\/)?(?:\.\/)?/, url.protocol === 'file:' ? '/' : '');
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
  return {
    path: shortPath(source, pageUrl),
    line: mapped?.line ?? position.line + 1,
    column: !mapped && position.column > LONG_LINE_CHARS ? position.column + 1 : undefined,
    name: position.name,
    isLibrary: !!mapped?.ignored || /node_modules\/|\/@(?:vite|react-refresh)/.test(source),
  };
}

/** Loads the maps that these positions need. In a tab that is not attached or cannot answer, they stay as they are. */
export async function locator(view: TabView, positions: Position[]): Promise<Locate> {
  const maps = new Map<string, SourceMap | undefined>();
  const urls = [...new Set(positions.map(({ url }) => url))]
    .filter((url) => !url.includes('/node_modules/'))
    .slice(0, MAX_FILES);
  const load = async (known: SourceMaps) => {
    await known.lookUp(view, urls);
    await Promise.all(urls.map(async (url) => maps.set(url, await known.mapOf(view, url))));
  };
  const pageUrl = view.hasPage ? view.top.url : view.info.url;
  if (view.hasPage && !view.dialog && !view.loading.fetching && urls.length > 0)
    await within(MAPPING_MS, load(SourceMaps.of(view)));
  return (position) => placeOf(position, maps.get(position.url), pageUrl);
}
