// Runs in the page's world: finds the components around an element, their values, and the element's handlers.
import { fromAngular } from './angular.ts';
import { type Component, type Found, written } from './found.ts';
import { fromReact } from './react.ts';
import { fromSvelte, svelteValues } from './svelte.ts';
import { fromVue } from './vue.ts';

const MAX_FUNCTIONS = 40;
const MAX_CLOSURES = 5;

function around(element: Element): { found: Found; isOwn: boolean } | undefined {
  for (let node: Element | undefined = element; node; ) {
    const found = fromReact(node) ?? fromVue(node) ?? fromSvelte(node) ?? fromAngular(node);
    if (found) return { found, isOwn: node === element };
    node = node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host;
  }
  return undefined;
}

const withTexts = <Given extends Partial<Component>>(given: Given) => ({
  ...given,
  props: written(given.props),
  state: written(given.state),
});

/** The findings as JSON, then the functions that they name by their place in this list. */
function find(element: Element): unknown[] {
  const { found, isOwn } = around(element) ?? {};
  if (!found) return [];
  const list: unknown[] = [undefined];
  const numbered = (functions: unknown[]) =>
    [...new Set(functions)].flatMap((each) =>
      typeof each === 'function' && list.length <= MAX_FUNCTIONS ? list.push(each) - 1 : [],
    );
  const { framework, components, handlers, closures } = found;
  list[0] = JSON.stringify({
    framework,
    components: components.map((each) => ({ ...withTexts(each), definition: numbered([each.definition])[0] })),
    handlers: isOwn ? handlers.map(({ name, functions }) => ({ name, functions: numbered(functions) })) : [],
    closures: closures && { of: closures.of, functions: numbered(closures.functions.slice(0, MAX_CLOSURES)) },
  });
  return list;
}

export default {
  find,
  valuesIn: (names: string[], ...values: unknown[]) =>
    withTexts(svelteValues(names.map((name, index) => [name, values[index]]))),
};
