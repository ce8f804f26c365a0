// Runs in the page's world: finds the components around an element, their values, and the element's handlers.
import { fromAngular } from './angular.ts';
import { type Component, describeValues, type FrameworkView } from './model.ts';
import { fromReact } from './react.ts';
import { fromSvelte, svelteValues } from './svelte.ts';
import { fromVue } from './vue.ts';

const MAX_FUNCTIONS = 40;
const MAX_CLOSURES = 5;

function around(element: Element): { found: FrameworkView; isOnElement: boolean } | undefined {
  for (let node: Element | undefined = element; node; ) {
    const found = fromReact(node) ?? fromVue(node) ?? fromSvelte(node) ?? fromAngular(node);
    if (found) return { found, isOnElement: node === element };
    node = node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host;
  }
  return undefined;
}

const withTexts = <Given extends Partial<Component>>(given: Given) => ({
  ...given,
  props: describeValues(given.props),
  state: describeValues(given.state),
});

/** Returns a list: the findings as JSON, then the functions that they refer to by their index in it. */
function find(element: Element): unknown[] {
  const { found, isOnElement } = around(element) ?? {};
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
    handlers: isOnElement ? handlers.map(({ name, functions }) => ({ name, functions: numbered(functions) })) : [],
    closures: closures && { of: closures.of, functions: numbered(closures.functions.slice(0, MAX_CLOSURES)) },
  });
  return list;
}

export default {
  find,
  valuesIn: (names: string[], ...values: unknown[]) =>
    withTexts(svelteValues(names.map((name, index) => [name, values[index]]))),
};
