// The part of `inspect` that asks the page's framework: components, their values, and handlers.
import * as z from 'zod';
import type finder from '../../../content/components/main.ts';
import finderSource from '../../../content/components/main.ts?source';
import { clip, parseJson } from '../../../shared/text.ts';
import { bundled, callOn, RemoteArgument } from '../../cdp/page-functions.ts';
import type { Protocol } from '../../cdp/session.ts';
import type { SeenComponent, SeenFramework } from '../../model/components.ts';
import { isLibrary } from '../../model/project-paths.ts';
import { appPlace, parseStack, type ScriptPosition } from '../../model/stack.ts';
import type { Page } from '../../page/page.ts';
import { positionMapper } from '../../page/sources/map-positions.ts';
import { SourceMaps } from '../../page/sources/source-maps.ts';
import type { Functions } from './functions.ts';

const short = z.string().transform((text) => clip(text.replace(/\s/g, ' '), 200));
const values = z.array(z.tuple([short, z.string()])).max(100);
const valuesSchema = z.object({ props: values, state: values });
const componentSchema = valuesSchema.extend({
  name: short,
  file: short.optional(),
  line: z.number().optional(),
  stack: z.string().optional(),
  definition: z.number().optional(),
});
/** Its numbers are indexes into the list of functions that comes with it. */
const foundSchema = z.object({
  framework: z.enum(['React', 'Vue', 'Svelte', 'Angular']),
  components: z.array(componentSchema).max(20),
  handlers: z.array(z.object({ name: short, functions: z.array(z.number()).max(50) })).max(50),
  closures: z.object({ of: z.string(), functions: z.array(z.number()).max(10) }).optional(),
});

const findComponents = bundled<typeof finder.find>(`(${finderSource}).find`);
const valuesIn = bundled<typeof finder.valuesIn>(`(${finderSource}).valuesIn`);

const objectIn = ({ session, view }: Page, objectId: string) => ({ session, objectId, via: view });

async function valuesInClosure(page: Page, objectId: string, variables: Protocol.Runtime.PropertyDescriptor[]) {
  const objects = variables.filter(({ value }) => value?.type === 'object' && value.objectId);
  const names = objects.map(({ name }) => name);
  const values = objects.map(({ value }) => new RemoteArgument({ objectId: value?.objectId }));
  const { result } = await callOn(objectIn(page, objectId), valuesIn, [names, ...values], { silent: true });
  return valuesSchema.safeParse(result.value).data;
}

/**
 * React keeps the stack from when an element was first rendered, whose first frame is its own. Once a hot update has
 * replaced that code, only the place of the component's function can be trusted.
 */
async function renderedAt(
  stack: string,
  definition: ScriptPosition | undefined,
  functions: Functions,
  wasEdited: boolean,
) {
  const [, rendered] = parseStack(stack);
  if (!rendered || !wasEdited) return rendered ?? definition;
  const versions = [...(await functions.scripts()).values()].filter(({ url }) => url === rendered.url).length;
  if (!definition) return { ...rendered, isOutdated: true };
  return definition.url === rendered.url && versions === 1 ? rendered : definition;
}

export async function frameworkOf(
  page: Page,
  objectId: string,
  functions: Functions,
): Promise<SeenFramework | undefined> {
  const { view } = page;
  const options = { returnByValue: false, silent: true };
  const { result: list } = await callOn(
    objectIn(page, objectId),
    findComponents,
    [new RemoteArgument({ objectId })],
    options,
  );
  const entries = list.objectId ? (await functions.properties(list.objectId)).result : [];
  const at = (index: number | undefined) => entries.find(({ name }) => name === `${index}`)?.value;
  const found = foundSchema.safeParse(parseJson(at(0)?.value ?? '')).data;
  if (!found) return undefined;

  const positionsOf = async (indexes: (number | undefined)[]) =>
    (await Promise.all(indexes.map((index) => functions.positionsOf(at(index)?.objectId)))).flat();
  const wasEdited = view.journal.wasEditedSinceLoad;
  const [handled, rendered] = await Promise.all([
    Promise.all(found.handlers.map((handler) => positionsOf(handler.functions))),
    Promise.all(
      found.components.map(async ({ stack = '', definition }) =>
        renderedAt(stack, (await positionsOf([definition]))[0], functions, wasEdited),
      ),
    ),
  ]);
  const maps = SourceMaps.of(view);
  const [locate] = await Promise.all([
    positionMapper(view, [...handled.flat(), ...rendered.flatMap((position) => position ?? [])]),
    found.components.some(({ file }) => file) && view.ask(maps.lookUp(view, [])),
  ]);
  const components = found.components.map(({ name, file, line, props, state }, index): SeenComponent => {
    const position = rendered[index];
    const named = file && { path: maps.project.relative(file), line, isLibrary: isLibrary(file) };
    return { name, props, state, place: named || (position && locate(position)) };
  });
  const [innermost] = components;
  for (const index of found.closures?.functions ?? []) {
    const variables = await functions.closureOf(at(index)?.objectId, found.closures?.of ?? '');
    if (variables.length === 0 || !innermost) continue;
    Object.assign(innermost, await valuesInClosure(page, objectId, variables));
    break;
  }
  const handlers = found.handlers.map(({ name }, index) => ({
    name,
    place: appPlace(handled[index]?.map(locate) ?? []),
  }));
  return { name: found.framework, components, handlers };
}
