// inspect: an element's box, styles, listeners and components, each with its place in the source.
import { bare, block, fromSite, joined, own, type Phrase, say } from '../../../shared/phrase.ts';
import type { SeenHandler } from '../../model/components.ts';
import { appPlace } from '../../model/stack.ts';
import type { Page } from '../../page/page.ts';
import { positionMapper } from '../../page/sources/map-positions.ts';
import { type MatchedDeclaration, readingStyles } from '../../page/styles/matched-styles.ts';
import type { Target } from '../../page/target.ts';
import { needTarget } from '../../page/target.ts';
import { frameworkSections, handlerLine } from '../../render/components.ts';
import { itemPhrase } from '../../render/elements.ts';
import type { Tool } from '../tool.ts';
import { frameworkOf } from './components.ts';
import { Functions } from './functions.ts';

const LISTED_STYLES = 60;
const LISTED_RIVALS = 6;
const LISTED_LISTENERS = 20;

/**
 * A listener that is a library's, or that leads to one of the framework's `handlers`, only dispatches events and is
 * left out.
 */
async function listenerLines(
  page: Page,
  objectId: string,
  functions: Functions,
  handlers: SeenHandler[],
): Promise<Phrase[]> {
  const { view, session } = page;
  const listeners = (await view.send('DOMDebugger.getEventListeners', { objectId }, session)).listeners.slice(
    0,
    LISTED_LISTENERS,
  );
  const positions = await Promise.all(
    listeners.map(async (listener) => {
      const direct = await functions.positionOf(listener);
      return [...(direct ? [direct] : []), ...(await functions.positionsOf(listener.handler?.objectId))];
    }),
  );
  const locate = await positionMapper(view, positions.flat());
  return listeners.map(({ type: name }, index) => {
    const places = positions[index]?.map(locate) ?? [];
    const place = appPlace(places);
    const line = handlerLine({ name, place });
    if (places.length > 0 && !place) return handlers.length === 0 && say`${line} in a library`;
    return !(place && handlers.some(({ place: its }) => its?.path === place.path && its.line === place.line)) && line;
  });
}

/** Without `wanted`, each of the page's declarations that wins. With it, those properties, with what they overrule. */
function styleLines({ page, id }: Target, wanted: string[] | undefined): Promise<Phrase[]> {
  return readingStyles(page, async (reader) => {
    const { all, winners } = await reader.of(id);
    const write = async (declaration: MatchedDeclaration) =>
      say`${bare(declaration.name)}: ${bare(declaration.value, { max: 200 })} ${declaration.inherited ? 'inherited ' : ''}from ${await reader.originOf(declaration)}`;
    if (!wanted?.length) {
      const authored = [...new Set(winners.values())].filter(
        ({ browserDefault, inherited, name }) => !browserDefault && !(inherited && name.startsWith('--')),
      );
      const ordered = authored.toSorted((a, b) => all.indexOf(b) - all.indexOf(a));
      const lines = await Promise.all(
        ordered.slice(0, LISTED_STYLES).map(async (declaration) => {
          const isPartly = declaration.longhands.some((longhand) => winners.get(longhand) !== declaration);
          return say`${await write(declaration)}${isPartly && ', partly overruled'}`;
        }),
      );
      return authored.length > LISTED_STYLES
        ? [...lines, say`… ${authored.length - LISTED_STYLES} more; ask for them with styles`]
        : lines;
    }
    const names = wanted.map((name) =>
      name.startsWith('--') ? name : name.replace(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase(),
    );
    const computed = await page.call('computedStyles', id, names);
    return Promise.all(
      names.map(async (name, index) => {
        const { value, longhands } = computed[index] ?? { value: '', longhands: [] };
        const wins = (declaration: MatchedDeclaration) => longhands.some((each) => winners.get(each) === declaration);
        const listed = all
          .filter((declaration) => declaration.longhands.some((longhand) => longhands.includes(longhand)))
          .filter((declaration) => wins(declaration) || !(declaration.browserDefault || declaration.inherited))
          .reverse()
          .slice(0, LISTED_RIVALS);
        const lines = await Promise.all(
          listed.map(async (declaration) => say`${wins(declaration) ? '' : 'overruled: '}${await write(declaration)}`),
        );
        const computedValue = value ? bare(value, { max: 200 }) : 'not a property that is set';
        return joined('\n', say`${bare(name)} is ${computedValue}${lines.length === 0 && ', by no rule'}`, ...lines);
      }),
    );
  });
}

export const inspect: Tool<'inspect'> = {
  doing: 'inspecting an element',
  needs: 'page',
  async run({ pages }, args) {
    const target = await needTarget(pages, args);
    const { page, id } = target;
    const layout = await page.call('layoutOf', id);
    const { x, y, width, height } = await page.boxInTab(layout.box);
    const round = (value: number) => Math.round(value * 10) / 10;
    const objectId = await page.mainHandle(id);
    const functions = new Functions(page);
    const framework = await frameworkOf(page, objectId, functions);
    const listeners = await listenerLines(page, objectId, functions, framework?.handlers ?? []);
    const sections = [
      say`${itemPhrase(page.show(target.item))}\n${bare(layout.tag, { form: 'html' })}`,
      say`box: ${round(width)}x${round(height)} at ${round(x)},${round(y)}; ${own(layout.facts.join('; '))}`,
      block(say`styles:`, await styleLines(target, args.styles)) ?? say`no rule of the page styles it`,
      block(say`listeners:`, listeners),
      ...(framework ? frameworkSections(framework) : []),
    ];
    return { sections: sections.map((section) => fromSite(page.site, section)) };
  },
};
