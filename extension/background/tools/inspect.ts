import * as z from 'zod';
import componentSource from '../../content/component.ts?source';
import { clip } from '../../shared/text.ts';
import type { Handler } from '../call.ts';
import { styleLines } from '../inspect/styles.ts';
import { needTarget, type Target } from '../page/target.ts';
import { boxInTab } from '../pictures/overlays.ts';
import { formatItem } from '../reply/elements.ts';
import { block, type Section } from '../reply/render.ts';
import { bestPlace, locator } from '../sources/places.ts';
import { listScripts } from '../sources/scripts.ts';
import { parseStack } from '../sources/stack.ts';

const short = z.string().transform((text) => clip(text.replace(/\s/g, ' '), 200));
const foundSchema = z.object({
  framework: z.enum(['React', 'Vue']),
  components: z.array(z.object({ name: short, file: short.optional(), stack: z.string().optional() })).max(10),
  handlers: z.array(short),
});

async function listenerLines({ page }: Target, objectId: string): Promise<string[]> {
  const { tab, session } = page;
  const { listeners } = await tab.send('DOMDebugger.getEventListeners', { objectId }, session);
  if (listeners.length === 0) return [];
  const urls = await tab.ask(listScripts(tab, session));
  const found = listeners.slice(0, 20).map(({ type, scriptId, lineNumber, columnNumber }) => ({
    type,
    url: urls.get(scriptId) ?? '',
    line: lineNumber,
    column: columnNumber,
  }));
  const locate = await locator(
    tab,
    found.filter(({ url }) => url),
  );
  return found.map((listener) => `${clip(listener.type, 40)}${listener.url ? ` at ${locate(listener).text}` : ''}`);
}

async function componentSections({ page }: Target, objectId: string): Promise<Section[]> {
  const { tab, session } = page;
  const params = {
    objectId,
    functionDeclaration: `function () { return (${componentSource})(this) }`,
    returnByValue: true,
  };
  const found = foundSchema.safeParse((await tab.send('Runtime.callFunctionOn', params, session)).result.value).data;
  if (!found) return [];
  // The first frame is React's own, and the second the component's.
  const stacks = found.components.map(({ stack = '' }) => parseStack(stack).slice(1, 2));
  const locate = await locator(tab, stacks.flat());
  const lines = found.components.map(({ name, file }, index) => {
    const place = bestPlace(stacks[index] ?? [], locate);
    const where = file ?? (place?.isLibrary ? 'a library' : place?.text);
    return where ? `${name} in ${where}` : name;
  });
  return [
    found.handlers.length > 0 && `${found.framework} handlers: ${found.handlers.join(', ')}`,
    block(`${found.framework} components, innermost first:`, lines),
  ];
}

export const inspect: Handler<'inspect'> = {
  on: 'page',
  async run(call, args) {
    const target = await needTarget(call, args);
    const { page, id } = target;
    const layout = await page.call('layoutOf', id);
    const { x, y, width, height } = await boxInTab(page, layout.box);
    const round = (value: number) => Math.round(value * 10) / 10;
    const objectId = await page.mainHandle(id);
    const listeners = await listenerLines(target, objectId);
    const components = await componentSections(target, objectId);
    return {
      sections: [
        `${formatItem(call.agent.id, page, target.item)}\n${layout.tag}`,
        `box: ${round(width)}x${round(height)} at ${round(x)},${round(y)}; ${layout.facts.join('; ')}`,
        block('styles:', await styleLines(target, args.styles)) ?? 'no rule of the page styles it',
        block('listeners:', listeners),
        ...components,
      ],
    };
  },
};
