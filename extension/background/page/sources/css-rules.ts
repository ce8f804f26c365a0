// Traces a CSS declaration to the developer's file.
import { ignore, within } from '../../../../protocol/async.ts';
import { ofDevServers } from '../../../shared/dev-servers.ts';
import type { Protocol } from '../../cdp/session.ts';
import type { SourcePlace } from '../../model/stack.ts';
import type { Page } from '../page.ts';
import { MAPPING_MS, sourcePlaceOf } from './map-positions.ts';
import { SourceMaps } from './source-maps.ts';

type Sheet = Protocol.CSS.CSSStyleSheetHeader;
type Range = Protocol.CSS.SourceRange;

const FILE_ATTRIBUTES = ofDevServers('styleAttribute');
const BUNDLED = ofDevServers('bundledStyles');
/** Tailwind writes its rules into the file that imports it, which shifts that file's lines. */
const GENERATED = /tailwindcss|--tw-/;

/** A dev server may put a file's CSS into a style element that names the file. */
async function fileNamedBy({ view, session }: Page, { sourceURL, isInline, ownerNode }: Sheet) {
  if (sourceURL && !isInline) return undefined;
  const owner = await view.send('DOM.describeNode', { backendNodeId: ownerNode }, session).catch(ignore);
  const attributes = owner?.node.attributes ?? [];
  const index = attributes.findIndex((name, at) => at % 2 === 0 && FILE_ATTRIBUTES.includes(name));
  return index < 0 ? undefined : attributes[index + 1]?.replace(/\?.*/, '');
}

async function keepsItsLines({ view, session }: Page, { styleSheetId }: Sheet, file: string): Promise<boolean> {
  if (!file.endsWith('.css')) return false;
  return !GENERATED.test((await view.send('CSS.getStyleSheetText', { styleSheetId }, session)).text);
}

/** Undefined for a sheet that a script has made. */
export async function placeOfRule(page: Page, sheet: Sheet, declaration: Range | undefined, selector = declaration) {
  const { view } = page;
  const { sourceURL, sourceMapURL, styleSheetId } = sheet;
  const file = await fileNamedBy(page, sheet);
  const url = file ? `file://${file.replace(/^\/?/, '/')}` : sourceURL;
  if (!url && !sourceMapURL) return undefined;
  const maps = SourceMaps.of(view);
  // Chrome gives no text, and so no positions, for a sheet that was linked after the CSS domain was first enabled.
  if (!declaration || !selector) {
    const isFile = !!sourceURL && !sheet.isInline;
    return isFile
      ? sourcePlaceOf({ url, line: 0, column: 0, isOutdated: true }, undefined, view.top.url, maps.project)
      : undefined;
  }
  const loading = sourceMapURL ? maps.mapOf(view, `${url || page.frame.url}#${styleSheetId}`, sourceMapURL) : undefined;
  const [map] = (await within(MAPPING_MS, Promise.all([loading, file && maps.lookUp(view, [])]))) ?? [];
  const at = ({ startLine, startColumn: column }: Range): SourcePlace => {
    const line = startLine + (file || map ? 0 : sheet.startLine);
    return sourcePlaceOf({ url: url || page.frame.url, line, column }, map, view.top.url, maps.project);
  };
  // Some compilers map only the start of each rule.
  const place = at(declaration).line === undefined ? at(selector) : at(declaration);
  const isBundled = view.journal.hasDevServer && BUNDLED.some((pattern) => pattern.test(url));
  const isRight = map || (file ? await keepsItsLines(page, sheet, file) : !isBundled);
  return isRight ? place : { ...place, line: undefined, column: undefined };
}
