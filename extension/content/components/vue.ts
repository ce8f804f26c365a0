// Reads the components of Vue 2 and 3 from the instance that each puts on its elements.
import {
  type Component,
  entriesOf,
  type FrameworkView,
  handlersIn,
  hasProperties,
  MAX_COMPONENTS,
  type Properties,
} from './model.ts';

interface VueOptions {
  name?: string;
  __name?: string;
  __file?: string;
}

/** Those with a `$` are Vue 2's. */
interface VueInstance {
  type?: VueOptions;
  parent?: VueInstance;
  props?: Properties;
  data?: Properties;
  setupState?: Properties;
  vnode?: { props?: Properties };
  $options?: VueOptions;
  $parent?: VueInstance;
  $props?: Properties;
  $data?: Properties;
}

interface VueElement {
  __vueParentComponent?: VueInstance;
  __vue__?: VueInstance;
  __vnode?: { props?: Properties };
}

/** `<script setup>` also hands its functions and imported components to the template. */
const isState = (value: unknown): boolean =>
  typeof value !== 'function' && !(hasProperties(value) && ('render' in value || 'setup' in value));

export function nameOf({ name, __name, __file: file }: VueOptions): string {
  return name || __name || /([^/\\]+)\.vue$/.exec(file ?? '')?.[1] || 'Anonymous';
}

function componentOf(instance: VueInstance): Component {
  const options = instance.type ?? instance.$options ?? {};
  const props = instance.props ?? instance.$props;
  const state = [...entriesOf(instance.setupState), ...entriesOf(instance.data ?? instance.$data)];
  return {
    name: nameOf(options),
    file: options.__file,
    props: entriesOf(props),
    state: state.filter(([key, value]) => key !== 'props' && isState(value)),
  };
}

export function fromVue(element: Element): FrameworkView | undefined {
  const { __vueParentComponent, __vue__, __vnode } = element as VueElement;
  const instances: VueInstance[] = [];
  let instance = __vueParentComponent ?? __vue__;
  for (; instance && instances.length < MAX_COMPONENTS; instance = instance.parent ?? instance.$parent)
    instances.push(instance);
  if (instances.length === 0) return undefined;
  const handlers = handlersIn([__vnode?.props, ...instances.map(({ vnode }) => vnode?.props)]);
  return { framework: 'Vue', components: instances.map(componentOf), handlers };
}
