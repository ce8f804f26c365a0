// Watches Vue 3's renders, through each instance's update hooks. A development build also says which state caused one.
import type { RenderReason } from '../../shared/renders.ts';
import { nameOf } from '../components/vue.ts';
import { changedProps, type NoteRender, type Props } from './reasons.ts';

interface Trigger {
  target?: object;
  key?: unknown;
}

interface WatchedInstance {
  type: Parameters<typeof nameOf>[0];
  ctx: object;
  props: Props;
  setupState: Props;
  devtoolsRawSetupState?: Props;
  subTree?: VNode;
  effect?: { onTrigger?(trigger: Trigger): void };
  /** The `beforeUpdate` and `updated` hooks. */
  bu?: (() => void)[] | null;
  u?: (() => void)[] | null;
}

interface VNode {
  component?: WatchedInstance;
  suspense?: { activeBranch?: VNode };
  children?: unknown;
}

/** Reading through a reactive proxy would make the component depend on what was read. */
const rawOf = <Value>(value: Value): Value => (value as { __v_raw?: Value } | undefined)?.__v_raw ?? value;

function stateName(
  { devtoolsRawSetupState, setupState }: WatchedInstance,
  { target, key }: Trigger,
): string | undefined {
  const holdsTarget = (value: unknown) =>
    rawOf(value) === target || (rawOf(value) as { _rawValue?: unknown } | undefined)?._rawValue === target;
  const variable =
    target && Object.entries(devtoolsRawSetupState ?? rawOf(setupState)).find(([, value]) => holdsTarget(value));
  const field = typeof key === 'string' && !/^(?:value|length|\d+)$/.test(key) ? key : undefined;
  return [variable?.[0], field].filter(Boolean).join('.') || undefined;
}

function addHook(instance: WatchedInstance, kind: 'bu' | 'u', hook: () => void): () => void {
  instance[kind] = [...(instance[kind] ?? []), hook];
  return () => {
    const rest = instance[kind]?.filter((other) => other !== hook) ?? [];
    instance[kind] = rest.length > 0 ? rest : null;
  };
}

/** Gives the functions that stop it, to which more are added as components mount. */
export function watchVue(nodes: Node[], note: NoteRender): (() => void)[] {
  const stops: (() => void)[] = [];
  const watched = new WeakSet<WatchedInstance>();
  const watch = (instance: WatchedInstance) => {
    const { effect = {} } = instance;
    const { onTrigger } = effect;
    const tellsTriggers = '$el' in instance.ctx;
    let props = { ...rawOf(instance.props) };
    let triggers: Trigger[] = [];
    effect.onTrigger = (trigger) => {
      if (trigger.target !== rawOf(instance.props) && triggers.length < 20) triggers.push(trigger);
      onTrigger?.(trigger);
    };
    const updating = () => {
      const states = triggers.map((trigger): RenderReason => ({ kind: 'state', name: stateName(instance, trigger) }));
      const reasons = [...states, ...changedProps(props, rawOf(instance.props))];
      note(nameOf(instance.type), reasons.length === 0 && tellsTriggers ? [{ kind: 'parent' }] : reasons);
      [props, triggers] = [{ ...rawOf(instance.props) }, []];
    };
    stops.push(
      addHook(instance, 'bu', updating),
      addHook(instance, 'u', () => visit(instance.subTree, true)),
      () => Object.assign(effect, { onTrigger }),
    );
  };
  const visit = (vnode: VNode | undefined, isNew: boolean): void => {
    const { component, suspense, children } = vnode ?? {};
    if (component && !watched.has(component)) {
      watched.add(component);
      if (isNew) note(nameOf(component.type), [{ kind: 'mounted' }]);
      watch(component);
      visit(component.subTree, isNew);
    } else if (suspense) visit(suspense.activeBranch, isNew);
    else if (!component && Array.isArray(children)) for (const child of children) visit(child, isNew);
  };
  for (const node of nodes) if ('__vue_app__' in node) visit(Reflect.get(node, '_vnode'), false);
  return stops;
}
