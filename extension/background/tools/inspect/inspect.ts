import * as z from 'zod';
import componentSource from '../../../content/component.ts?source';
import { address, bare, block, fromSite, joined, own, type Phrase, say } from '../../../shared/phrase.ts';
import { clip } from '../../../shared/text.ts';
import { bestPlace, parseStack } from '../../model/stack.ts';
import { locator } from '../../page/sources/places.ts';
import { SourceMaps } from '../../page/sources/source-maps.ts';
import { needTarget, type Target } from '../../page/target.ts';
import { itemPhrase } from '../../render/elements.ts';
import { placePhrase } from '../../render/places.ts';
import type { Tool } from '../tool.ts';
import { styleLines } from './styles.ts';

const short = z.string().transform((text) => clip(text.replace(/\s/g, ' '), 200));
const foundSchema = z.object({
  framework: z.enum(['React', 'Vue']),
  components: z.array(z.object({ name: short, file: short.optional(), stack: z.string().optional() })).max(10),
  handlers: z.array(short),
});

async function listenerLines({ page }: Target, objectId: string): Promise<Phrase[]> {
  const { view, session } = page;
  const { listeners } = await view.send('DOMDebugger.getEventListeners', { objectId }, session);
  if (listeners.length === 0) return [];
  const scripts = await view.ask(SourceMaps.of(view).scripts(view, session));
  const found = listeners.slice(0, 20).map(({ type, scriptId, lineNumber, columnNumber }) => ({
    type,
    url: scripts.get(scriptId)?.url ?? '',
    line: lineNumber,
    column: columnNumber,
  }));
  const locate = await locator(
    view,
    found.filter(({ url }) => url),
  );
  return found.map(
    (listener) => say`${bare(listener.type, { max: 40 })}${listener.url && say` at ${placePhrase(locate(listener))}`}`,
  );
}

export async function componentSections({ page }: Target, objectId: string): Promise<Phrase[]> {
  const { view, session } = page;
  const params = {
    objectId,
    functionDeclaration: `function () { return (${componentSource})(this) }`,
    returnByValue: true,
  };
  const found = foundSchema.safeParse((await view.send('Runtime.callFunctionOn', params, session)).result.value).data;
  if (!found) return [];
  // The first frame is React's own, and the second the component's.
  const stacks = found.components.map(({ stack = '' }) => parseStack(stack).slice(1, 2));
  const locate = await locator(view, stacks.flat());
  const lines = found.components.map(({ name, file }, index) => {
    const place = bestPlace(stacks[index]?.map(locate) ?? []);
    const where = file ? bare(file) : place && (place.isLibrary ? say`a library` : placePhrase(place));
    return joined(' in ', bare(name), where);
  });
  return [
    found.handlers.length > 0 &&
      say`${found.framework} handlers: ${joined(', ', ...found.handlers.map((name) => address(name)))}`,
    block(say`${found.framework} components, innermost first:`, lines),
  ];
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
    const listeners = await listenerLines(target, objectId);
    const components = await componentSections(target, objectId);
    const sections = [
      say`${itemPhrase(page.show(target.item))}\n${bare(layout.tag, { form: 'html' })}`,
      say`box: ${round(width)}x${round(height)} at ${round(x)},${round(y)}; ${own(layout.facts.join('; '))}`,
      block(say`styles:`, await styleLines(target, args.styles)) ?? say`no rule of the page styles it`,
      block(say`listeners:`, listeners),
      ...components,
    ];
    return { sections: sections.map((section) => fromSite(page.site, section)) };
  },
};
