// The CSS part of `inspect`.
import { bare, joined, type Phrase, say } from '../../../shared/phrase.ts';
import type { Protocol } from '../../cdp/session.ts';
import { placeOfRule } from '../../page/sources/rules.ts';
import type { Target } from '../../page/target.ts';
import { placePhrase } from '../../render/places.ts';
import { cascade, type Declaration } from './cascade.ts';

type Sheets = Map<string, Protocol.CSS.CSSStyleSheetHeader>;

const LISTED = 60;

async function originOf(
  { page }: Target,
  sheets: Sheets,
  { styleSheetId = '', range, selectorRange, selector, browserDefault }: Declaration,
): Promise<Phrase> {
  const sheet = sheets.get(styleSheetId);
  if (!selector) return say`the style attribute`;
  const rule = bare(selector, { max: 100 });
  if (browserDefault || !sheet) return say`${rule} (${browserDefault ? 'browser default' : 'added by a script'})`;
  const place = await placeOfRule(page, sheet, range, selectorRange);
  return place ? say`${rule} at ${placePhrase(place)}` : say`${rule} (added by a script)`;
}

/** Without `wanted`, every declaration of the page's own that wins. With it, those properties and what they overrule. */
export async function styleLines(target: Target, wanted: string[] | undefined): Promise<Phrase[]> {
  const { view, session } = target.page;
  const sheets: Sheets = new Map();
  const stop = view.on(
    'CSS.styleSheetAdded',
    ({ header }, from) => from === session && sheets.set(header.styleSheetId, header),
  );
  // While these are on, Chrome reports every change of the page.
  const leases = [view.hold(session, 'DOM'), view.hold(session, 'CSS')];
  try {
    await view.send('DOM.getDocument', { depth: 0 }, session);
    // Its first answer waits until the style sheets have been announced.
    await view.send('CSS.enable', undefined, session);
    const { nodeId } = await view.send('DOM.requestNode', { objectId: await target.page.handle(target.id) }, session);
    const { all, winners } = cascade(await view.send('CSS.getMatchedStylesForNode', { nodeId }, session));
    const write = async (declaration: Declaration) =>
      say`${bare(declaration.name)}: ${bare(declaration.value, { max: 200 })} ${declaration.inherited ? 'inherited ' : ''}from ${await originOf(target, sheets, declaration)}`;
    if (!wanted?.length) {
      const own = [...new Set(winners.values())].filter(
        ({ browserDefault, inherited, name }) => !browserDefault && !(inherited && name.startsWith('--')),
      );
      const ordered = own.toSorted((a, b) => all.indexOf(b) - all.indexOf(a));
      const lines = await Promise.all(ordered.slice(0, LISTED).map(write));
      return own.length > LISTED ? [...lines, say`… ${own.length - LISTED} more; ask for them with styles`] : lines;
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
          listed.map(async (declaration) => say`${wins(declaration) ? '' : 'overruled: '}${await write(declaration)}`),
        );
        const computedValue = value ? bare(value, { max: 200 }) : 'not a property that is set';
        return joined('\n', say`${bare(name)} is ${computedValue}${lines.length === 0 && ', by no rule'}`, ...lines);
      }),
    );
  } finally {
    stop();
    for (const release of leases.reverse()) void release();
  }
}
