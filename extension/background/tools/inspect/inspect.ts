import { bare, block, fromSite, own, type Phrase, say } from '../../../shared/phrase.ts';
import type { SeenHandler } from '../../model/components.ts';
import { appPlace } from '../../model/stack.ts';
import type { Page } from '../../page/page.ts';
import { positionMapper } from '../../page/sources/map-positions.ts';
import { needTarget } from '../../page/target.ts';
import { frameworkSections, handlerLine } from '../../render/components.ts';
import { itemPhrase } from '../../render/elements.ts';
import type { Tool } from '../tool.ts';
import { frameworkOf } from './components.ts';
import { Functions } from './functions.ts';
import { styleLines } from './styles.ts';

const LISTED_LISTENERS = 20;

/** Beside a framework's `handlers`, a listener that is a library's or leads to one of them is only its dispatcher. */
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
