// Chrome throws the debugger off a tab that holds another extension's frame, such as a password manager's menu.
// Those frames are set aside while the debugger is needed, and put back afterwards.
import { rootsIn } from './tree.ts';

interface AsideFrame {
  frame: Element;
  parent: ParentNode;
  /** All its later siblings, since the page may remove some of them before the frame is put back. */
  followers: Node[];
  /** Holds the frame meanwhile. If the frame has left it, the other extension has removed or moved the frame. */
  holder: DocumentFragment;
}

const world = globalThis as { tabwireAside?: { list: AsideFrame[]; onAdded?: () => void } };
world.tabwireAside ??= { list: [] };
/** Shared by all of Tabwire's scripts in the document. */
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
  // In reverse order, since a frame may have to go back in front of one that was set aside after it.
  for (const { frame, parent, followers, holder } of asideFrames.list.splice(0).reverse()) {
    if (frame.parentNode === holder)
      parent.insertBefore(frame, followers.find((node) => node.parentNode === parent) ?? null);
  }
}
