import { type Component, entriesOf, type Fields, type Found, handlersIn, isFields, MAX_COMPONENTS } from './found.ts';

interface Options {
  name?: string;
  __name?: string;
  __file?: string;
}

/** Those with a `$` are Vue 2's. */
interface Instance {
  type?: Options;
  parent?: Instance;
  props?: Fields;
  data?: Fields;
  setupState?: Fields;
  vnode?: { props?: Fields };
  $options?: Options;
  $parent?: Instance;
  $props?: Fields;
  $data?: Fields;
}

interface VueElement {
  __vueParentComponent?: Instance;
  __vue__?: Instance;
  __vnode?: { props?: Fields };
}

/** `<script setup>` also hands its functions and imported components to the template. */
const isState = (value: unknown): boolean =>
  typeof value !== 'function' && !(isFields(value) && ('render' in value || 'setup' in value));

export function nameOf({ name, __name, __file: file }: Options): string {
  return name || __name || /([^/\\]+)\.vue$/.exec(file ?? '')?.[1] || 'Anonymous';
}

function componentOf(instance: Instance): Component {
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

export function fromVue(element: Element): Found | undefined {
  const { __vueParentComponent, __vue__, __vnode } = element as VueElement;
  const instances: Instance[] = [];
  let instance = __vueParentComponent ?? __vue__;
  for (; instance && instances.length < MAX_COMPONENTS; instance = instance.parent ?? instance.$parent)
    instances.push(instance);
  if (instances.length === 0) return undefined;
  const handlers = handlersIn([__vnode?.props, ...instances.map(({ vnode }) => vnode?.props)]);
  return { framework: 'Vue', components: instances.map(componentOf), handlers };
}
