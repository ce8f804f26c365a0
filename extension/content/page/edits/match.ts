// Finds each element's former self. No node outlasts a reload, and a framework reuses nodes for other content when
// a sibling is inserted, so neither identity nor position will do.
import type { ElementRecord } from './appearance.ts';

/** Longer lists than this allows are paired in order. */
const MAX_COMPARISONS = 250_000;

/** Parents first. */
function allRecordsIn(root: ElementRecord): ElementRecord[] {
  const all = [root];
  for (const { children = [] } of all) all.push(...children);
  return all;
}

/** Undefined for a kind of which there are several. */
function uniqueRecords(root: ElementRecord): Map<string, ElementRecord | undefined> {
  const kinds = new Map<string, ElementRecord | undefined>();
  for (const node of allRecordsIn(root).slice(1)) {
    const kind = `${node.tag} ${node.id} ${node.classes} ${node.content}`;
    kinds.set(kind, kinds.has(kind) ? undefined : node);
  }
  return kinds;
}

/** Zero for no likeness. Classes only add to it, since they are often what was edited. */
function likeness(old: ElementRecord, now: ElementRecord, mayReplace: boolean): number {
  const sameText = now.text !== undefined && old.text === now.text;
  if (old.tag !== now.tag) return Number(sameText);
  const sameId = now.id !== undefined && old.id === now.id;
  const sameContent = sameText || old.content === now.content;
  return 4 * Number(sameId) + 3 * Number(sameContent) + 2 * Number(old.classes === now.classes) || Number(mayReplace);
}

/** The pairs, in order, whose likeness is greatest in sum. */
function align(before: ElementRecord[], after: ElementRecord[]): [old: ElementRecord, now: ElementRecord][] {
  const mayReplace = before.length === after.length;
  if (before.length * after.length > MAX_COMPARISONS)
    return after.flatMap((now, index) => (before[index]?.tag === now.tag ? [[before[index], now]] : []));
  const width = after.length + 1;
  const best = new Uint32Array((before.length + 1) * width);
  const at = (i: number, j: number) => best[i * width + j] ?? 0;
  const score = (i: number, j: number) => likeness(before[i] as ElementRecord, after[j] as ElementRecord, mayReplace);
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--)
      best[i * width + j] = Math.max(at(i + 1, j + 1) + score(i, j), at(i + 1, j), at(i, j + 1));
  }
  const pairs: [ElementRecord, ElementRecord][] = [];
  for (let [i, j] = [0, 0]; i < before.length && j < after.length; ) {
    if (score(i, j) > 0 && at(i, j) === at(i + 1, j + 1) + score(i, j))
      pairs.push([before[i++] as ElementRecord, after[j++] as ElementRecord]);
    else if (at(i, j) === at(i + 1, j)) i++;
    else j++;
  }
  return pairs;
}

/** By each element of `after`, what it was in `before`. */
export function matchTrees(before: ElementRecord, after: ElementRecord): Map<ElementRecord, ElementRecord> {
  const oldRecords = new Map([[after, before]]);
  // One of a kind is found wherever it has gone: into a new wrapper, or to another place in its list.
  const olds = uniqueRecords(before);
  for (const [key, now] of uniqueRecords(after)) {
    const old = olds.get(key);
    if (now && old) oldRecords.set(now, old);
  }
  const taken = new Set(oldRecords.values());
  for (const parent of allRecordsIn(after)) {
    const free = oldRecords.get(parent)?.children?.filter((old) => !taken.has(old)) ?? [];
    const open = parent.children?.filter((now) => !oldRecords.has(now)) ?? [];
    for (const [old, now] of align(free, open)) oldRecords.set(now, old);
  }
  return oldRecords;
}
