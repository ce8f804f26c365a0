// Watches React's renders. React sets a root's `current` at each commit, so a setter there sees them all. Its hook for
// DevTools would have had to be in place before React loaded.
import type { RenderReason } from '../../shared/renders.ts';
import { type Fiber, functionOf, nameOf, type ReactHook } from '../components/react.ts';
import { stateNames } from '../components/react-hook-names.ts';
import { changedProps, type NoteRender } from './reasons.ts';

const CLASS = 1;
/** A function, a class, `forwardRef` and a simple `memo`. Any other `memo` has one of these inside it. */
const COMPONENTS = [0, CLASS, 11, 15];
const PERFORMED_WORK = 1;

function* pairs<Link extends { next?: Link }>(a: Link | undefined, b: Link | undefined): Generator<[Link, Link]> {
  for (let [old, fresh] = [a, b]; old && fresh; [old, fresh] = [old.next, fresh.next]) yield [old, fresh];
}

const knownNames = new WeakMap<object, string[]>();

function changedHooks(before: Fiber, after: Fiber): RenderReason[] {
  const hooks = [...pairs(before.memoizedState, after.memoizedState)];
  const states = hooks.filter(([, { queue }]) => queue?.lastRenderedReducer);
  const hasChanged = ([old, fresh]: [ReactHook, ReactHook]) => !Object.is(old.memoizedState, fresh.memoizedState);
  const nameAt = (index: number) => {
    const component = functionOf(after.type) as object;
    if (!knownNames.has(component)) knownNames.set(component, stateNames(`${component}`, states.length));
    return knownNames.get(component)?.[index];
  };
  return hooks.filter(hasChanged).flatMap((pair): RenderReason[] => {
    if (states.includes(pair)) return [{ kind: 'state', name: nameAt(states.indexOf(pair)) }];
    return pair[1].queue?.getSnapshot ? [{ kind: 'store' }] : [];
  });
}

function reasonsFor(before: Fiber, after: Fiber): RenderReason[] {
  const reasons: RenderReason[] = [];
  if (after.tag === CLASS) {
    if (before.memoizedState !== after.memoizedState) reasons.push({ kind: 'state' });
  } else reasons.push(...changedHooks(before, after));
  for (const [old, fresh] of pairs(before.dependencies?.firstContext, after.dependencies?.firstContext))
    if (old.context === fresh.context && !Object.is(old.memoizedValue, fresh.memoizedValue))
      reasons.push({ kind: 'context', name: fresh.context.displayName });
  reasons.push(...changedProps(before.memoizedProps ?? {}, after.memoizedProps ?? {}));
  return reasons.length === 0 && before.memoizedProps !== after.memoizedProps ? [{ kind: 'parent' }] : reasons;
}

function noteCommit(top: Fiber, note: NoteRender): void {
  for (const pending = [top]; pending.length > 0; ) {
    const fiber = pending.pop() as Fiber;
    const { alternate, child, sibling } = fiber;
    if (COMPONENTS.includes(fiber.tag) && fiber.flags & PERFORMED_WORK)
      note(nameOf(fiber.type), alternate ? reasonsFor(alternate, fiber) : [{ kind: 'mounted' }]);
    if (sibling) pending.push(sibling);
    // Below a fiber that was skipped, the flags are those of an earlier render.
    if (child && child !== alternate?.child) pending.push(child);
  }
}

/** Gives the functions that stop it. */
export function watchReact(nodes: Node[], note: NoteRender): (() => void)[] {
  const all = nodes.flatMap((node) => {
    const key = Object.keys(node).find((name) => name.startsWith('__reactContainer$'));
    const root = key && (Reflect.get(node, key) as Fiber | null)?.stateNode;
    return root ? (root as { current: Fiber }) : [];
  });
  // Beside an app's development build, a production build is that of a dev server's overlay.
  const inDevelopment = all.filter(({ current }) => '_debugOwner' in current);
  return (inDevelopment.length > 0 ? inDevelopment : all).map((root) => {
    let { current } = root;
    const set = (fiber: Fiber) => {
      current = fiber;
      try {
        noteCommit(fiber, note);
      } catch {
        // The commit must go through whatever React has changed inside.
      }
    };
    Object.defineProperty(root, 'current', { get: () => current, set });
    return () => void Object.defineProperty(root, 'current', { value: current, writable: true });
  });
}
