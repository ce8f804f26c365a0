// Decides what to forget when a store of secrets is full, so that a flood pushes out only more of itself.

interface Group {
  size: number;
  /** The one that was last added to comes last. */
  members: Map<string, Group>;
}

const emptyGroup = (): Group => ({ size: 0, members: new Map() });

/** A bounded set of paths, such as `[site, name, value]`. All must be equally long. */
export class FairShares {
  readonly #all = emptyGroup();
  readonly #maxSize: number;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  /** Adds a path or makes it the newest. Gives the one that had to go for it: the oldest of the largest group. */
  add(path: string[]): string[] | undefined {
    this.delete(path);
    let group = this.#all;
    group.size++;
    for (const key of path) {
      const member = group.members.get(key) ?? emptyGroup();
      group.members.delete(key);
      group.members.set(key, member);
      member.size++;
      group = member;
    }
    if (this.#all.size <= this.#maxSize) return undefined;
    const dropped = oldestOfLargest(this.#all);
    this.delete(dropped);
    return dropped;
  }

  delete(path: string[]): void {
    remove(this.#all, path);
  }
}

/** Returns whether the path was there. */
function remove(group: Group, [key, ...rest]: string[]): boolean {
  if (key !== undefined) {
    const member = group.members.get(key);
    if (!member || !remove(member, rest)) return false;
    if (member.size === 0) group.members.delete(key);
  }
  group.size--;
  return true;
}

function oldestOfLargest({ size, members }: Group): string[] {
  let largest: [string, Group] | undefined;
  for (const member of members) {
    if (!largest || member[1].size > largest[1].size) largest = member;
    // Each has one path, so none is larger than the first.
    if (size === members.size) break;
  }
  return largest ? [largest[0], ...oldestOfLargest(largest[1])] : [];
}
