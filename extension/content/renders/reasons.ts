// What the watchers of React and Vue have in common: which props changed, and how.
import type { RenderReason } from '../../shared/renders.ts';

export type Props = Record<string, unknown>;
export type NoteRender = (component: string, reasons: RenderReason[]) => void;

const COMPARED_DEPTH = 2;
const COMPARED_KEYS = 100;

const isPlain = (value: unknown): value is Props =>
  Array.isArray(value) || (!!value && typeof value === 'object' && Object.getPrototypeOf(value) === Object.prototype);

function isEqual(a: unknown, b: unknown, depth: number): boolean {
  if (Object.is(a, b)) return true;
  if (depth === 0 || !isPlain(a) || !isPlain(b)) return false;
  const keys = Object.keys(a);
  const haveSameKeys = keys.length <= COMPARED_KEYS && keys.length === Object.keys(b).length;
  return haveSameKeys && keys.every((key) => key in b && isEqual(a[key], b[key], depth - 1));
}

/** A function or an equal object that is made anew for each render is the usual reason for one that was not needed. */
export function changedProps(before: Props, after: Props): RenderReason[] {
  return Object.keys({ ...before, ...after }).flatMap((name): RenderReason[] => {
    const [old, fresh] = [before[name], after[name]];
    if (Object.is(old, fresh)) return [];
    if (typeof old === 'function' && typeof fresh === 'function') return [{ kind: 'new function', name }];
    return [{ kind: isEqual(old, fresh, COMPARED_DEPTH) ? 'equal copy' : 'prop', name }];
  });
}
