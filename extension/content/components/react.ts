// Reads React's components from the fiber that it puts on each element.
import {
  type Component,
  entriesOf,
  type FrameworkView,
  handlersIn,
  MAX_COMPONENTS,
  type Properties,
  type RawValues,
} from './model.ts';
import { stateNames } from './react-hook-names.ts';

interface ComponentType {
  name?: string;
  displayName?: string;
  render?: ComponentType;
  type?: ComponentType;
}

export interface ReactHook {
  memoizedState: unknown;
  queue?: { getSnapshot?: unknown; lastRenderedReducer?: unknown };
  next?: ReactHook;
}

interface ContextDependency {
  context: { displayName?: string };
  memoizedValue: unknown;
  next?: ContextDependency;
}

/** React's record of one component or element. That of a server component has only `name`, `props` and `owner`. */
export interface Fiber {
  tag: number;
  flags: number;
  dependencies?: { firstContext?: ContextDependency };
  type?: ComponentType | string;
  name?: string;
  props?: Properties;
  owner?: Fiber;
  debugStack?: Error;
  return?: Fiber;
  child?: Fiber;
  sibling?: Fiber;
  alternate?: Fiber;
  stateNode?: { current?: Fiber; state?: unknown };
  memoizedProps?: Properties;
  memoizedState?: ReactHook;
  _debugOwner?: Fiber;
  _debugStack?: Error;
  _debugSource?: { fileName: string; lineNumber: number };
}

export function nameOf(type: ComponentType | string | undefined): string {
  if (!type || typeof type === 'string') return '';
  return type.displayName || type.name || nameOf(type.render ?? type.type);
}

/** `memo` and `forwardRef` wrap it in an object. */
export const functionOf = (type: Fiber['type']): unknown =>
  type && typeof type === 'object' ? functionOf(type.render ?? type.type) : type;

/** React keeps two copies of each fiber, and an element may point at the one from the render before. */
function current(fiber: Fiber): Fiber {
  const way: Fiber[] = [];
  for (let each: Fiber | undefined = fiber; each; each = each.return) way.push(each);
  let found = way.pop()?.stateNode?.current;
  for (const step of way.reverse()) {
    found = found?.child;
    while (found && found !== step && found !== step.alternate) found = found.sibling;
  }
  return found ?? fiber;
}

function stateOf({ type, stateNode, memoizedState }: Fiber): RawValues {
  if (stateNode) return entriesOf(stateNode.state);
  const values: unknown[] = [];
  for (let hook = memoizedState; hook; hook = hook.next)
    if (hook.queue?.lastRenderedReducer) values.push(hook.memoizedState);
  const names = stateNames(`${functionOf(type)}`, values.length);
  return values.map((value, index) => [names[index] ?? '', value]);
}

function componentOf(fiber: Fiber): Component {
  const name = nameOf(fiber.type) || fiber.name || 'Anonymous';
  return {
    name,
    definition: functionOf(fiber.type),
    props: entriesOf(fiber.memoizedProps ?? fiber.props),
    state: stateOf(fiber),
  };
}

export function fromReact(element: Element): FrameworkView | undefined {
  const key = Object.keys(element).find((name) => name.startsWith('__reactFiber$'));
  if (!key) return undefined;
  const start = current(Reflect.get(element, key));
  const components: Component[] = [];
  const props = [start.memoizedProps];
  for (let fiber = start; components.length < MAX_COMPONENTS; ) {
    const { _debugOwner: given = fiber.owner, _debugSource: source, _debugStack: trace = fiber.debugStack } = fiber;
    if (!given) break;
    fiber = current(given);
    components.push({ ...componentOf(fiber), file: source?.fileName, line: source?.lineNumber, stack: trace?.stack });
    props.push(fiber.memoizedProps);
  }
  // A production build keeps no owners, only parents.
  if (components.length === 0)
    for (let fiber = start.return; fiber && components.length < 3; fiber = fiber.return)
      if (nameOf(fiber.type)) components.push(componentOf(fiber));
  return { framework: 'React', components, handlers: handlersIn(props) };
}
