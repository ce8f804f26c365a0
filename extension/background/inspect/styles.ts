// The CSS part of `inspect`.
import { ignore, within } from '../../../protocol/async.ts';
import { clip } from '../../shared/text.ts';
import type { Target } from '../page/target.ts';
import { mapOf } from '../sources/maps.ts';
import { placeOf } from '../sources/places.ts';
import type { Protocol } from '../tab/cdp.ts';
import { cascade, type Declaration } from './cascade.ts';

type Sheets = Map<string, Protocol.CSS.CSSStyleSheetHeader>;

const MAP_MS = 2000;
const LISTED = 60;

async function originOf(
  { page }: Target,
  sheets: Sheets,
  { styleSheetId = '', range, selector, browserDefault }: Declaration,
): Promise<string> {
  const { tab, session } = page;
  const sheet = sheets.get(styleSheetId);
  if (!selector) return 'the style attribute';
  if (browserDefault || !sheet || !range)
    return `${clip(selector, 100)} (${browserDefault ? 'browser default' : 'added by a script'})`;
  // Vite puts a file's CSS into a style element that names the file.
  const owner =
    !sheet.sourceURL || sheet.isInline
      ? await tab.send('DOM.describeNode', { backendNodeId: sheet.ownerNode }, session).catch(ignore)
      : undefined;
  const attributes = owner?.node.attributes ?? [];
  const viteFile = attributes.includes('data-vite-dev-id') && attributes[attributes.indexOf('data-vite-dev-id') + 1];
  const url = viteFile ? `file://${viteFile.replace(/^\/?/, '/')}` : sheet.sourceURL;
  if (!url && !sheet.sourceMapURL) return `${clip(selector, 100)} (added by a script)`;
  const map = sheet.sourceMapURL
    ? await within(MAP_MS, mapOf(tab, url || `${page.frame.url}#${styleSheetId}`, sheet.sourceMapURL))
    : undefined;
  const position = { url, line: range.startLine + (viteFile || map ? 0 : sheet.startLine), column: range.startColumn };
  return `${clip(selector, 100)} at ${placeOf(position, map, tab.top.url).text}`;
}

/** Without `wanted`, every declaration of the page's own that wins. With it, those properties and what they overrule. */
export async function styleLines(target: Target, wanted: string[] | undefined): Promise<string[]> {
  const { tab, session } = target.page;
  const sheets: Sheets = new Map();
  const stop = tab.connection.on(
    'CSS.styleSheetAdded',
    ({ header }, from) => from === session && sheets.set(header.styleSheetId, header),
  );
  try {
    await tab.send('DOM.getDocument', { depth: 0 }, session);
    await tab.send('CSS.enable', undefined, session);
    const { nodeId } = await tab.send('DOM.requestNode', { objectId: await target.page.handle(target.id) }, session);
    const { all, winners } = cascade(await tab.send('CSS.getMatchedStylesForNode', { nodeId }, session));
    const write = async (declaration: Declaration) =>
      `${declaration.name}: ${clip(declaration.value, 200)} ${declaration.inherited ? 'inherited ' : ''}from ${await originOf(target, sheets, declaration)}`;
    if (!wanted?.length) {
      const own = [...new Set(winners.values())].filter(
        ({ browserDefault, inherited, name }) => !browserDefault && !(inherited && name.startsWith('--')),
      );
      const ordered = own.toSorted((a, b) => all.indexOf(b) - all.indexOf(a));
      const lines = await Promise.all(ordered.slice(0, LISTED).map(write));
      return own.length > LISTED ? [...lines, `… ${own.length - LISTED} more; ask for them with styles`] : lines;
    }
    const names = wanted.map((name) =>
      name.startsWith('--') ? name : name.replace(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase(),
    );
    const computed = await target.page.call('computedStyles', target.id, names);
    return await Promise.all(
      names.map(async (name, index) => {
        const { value, longhands } = computed[index] ?? { value: '', longhands: [] };
        const setting = all
          .filter((declaration) => declaration.longhands.some((longhand) => longhands.includes(longhand)))
          .reverse();
        const wins = (declaration: Declaration) => longhands.some((longhand) => winners.get(longhand) === declaration);
        const listed = setting
          .filter((declaration) => wins(declaration) || !(declaration.browserDefault || declaration.inherited))
          .slice(0, 6);
        const lines = await Promise.all(
          listed.map(async (declaration) => `${wins(declaration) ? '' : 'overruled: '}${await write(declaration)}`),
        );
        return [
          `${name} is ${clip(value, 200) || 'not a property that is set'}${lines.length > 0 ? '' : ', by no rule'}`,
          ...lines,
        ].join('\n');
      }),
    );
  } finally {
    stop();
    // While these are on, Chrome reports every change of the page.
    session.post('CSS.disable');
    session.post('DOM.disable');
  }
}
