// Chrome throws the debugger off a tab that holds another extension's frame, such as a password manager's menu.
// While an agent drives the tab, those frames are taken out before they load.
import { rootsIn } from './dom.ts';

export function expelForeignFrames(within: Document | Element, enter?: (root: ShadowRoot) => void): void {
  if (within instanceof HTMLIFrameElement && within.src.startsWith('chrome-extension:')) within.remove();
  for (const root of rootsIn(within)) {
    if (root instanceof ShadowRoot) enter?.(root);
    for (const frame of root.querySelectorAll('iframe[src^="chrome-extension:"]')) frame.remove();
  }
}
