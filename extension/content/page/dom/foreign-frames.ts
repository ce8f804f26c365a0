// Chrome throws the debugger off a tab that holds another extension's frame, such as a password manager's menu.
// Those frames are set aside while the debugger is needed, and put back afterwards.
import { rootsIn } from './tree.ts';

interface AsideFrame {
  frame: Element;
  parent: ParentNode;
  /** The nodes that came after it, of which some may go meanwhile. */
  followers: Node[];
  /** If the frame is no longer in here, its extension has removed or moved it. */
  holder: DocumentFragment;
}

const world = globalThis as { tabwireAside?: { list: AsideFrame[]; onAdded?: () => void } };
world.tabwireAside ??= { list: [] };
/** One for all of Tabwire's scripts in the document. */
export const asideFrames = world.tabwireAside;

function setAside(frame: Element): void {
  const parent = frame.parentNode;
  if (!parent || !frame.isConnected) return;
  const followers: Node[] = [];
  for (let node = frame.nextSibling; node; node = node.nextSibling) followers.push(node);
  const holder = new DocumentFragment();
  holder.append(frame);
  asideFrames.list = [
    ...asideFrames.list.filter((each) => each.holder.firstChild),
    { frame, parent, followers, holder },
  ];
  asideFrames.onAdded?.();
}

export function setForeignFramesAside(within: Document | Element, enter?: (root: ShadowRoot) => void): void {
  if (within instanceof HTMLIFrameElement && within.src.startsWith('chrome-extension:')) setAside(within);
  for (const root of rootsIn(within)) {
    if (root instanceof ShadowRoot) enter?.(root);
    for (const frame of root.querySelectorAll('iframe[src^="chrome-extension:"]')) setAside(frame);
  }
}

export function putBackForeignFrames(): void {
  // The last first, since it may be what an earlier one stood before.
  for (const { frame, parent, followers, holder } of asideFrames.list.splice(0).reverse()) {
    if (frame.parentNode === holder)
      parent.insertBefore(frame, followers.find((node) => node.parentNode === parent) ?? null);
  }
}
