// Makes a hidden tab run and paint as if it were in front. Detaching ends it.
import type { TabPlugin } from './plugins.ts';
import type { Session } from './session.ts';

/** A screencast keeps a hidden tab painting. Its pictures are not wanted, so they are as few and small as can be. */
const TINY_SCREENCAST = { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 } as const;

export function keepPainting(session: Session): void {
  session.post('Page.startScreencast', TINY_SCREENCAST);
}

export class Foreground implements TabPlugin {
  readonly name = 'foreground';

  apply(session: Session): void {
    if (session.kind !== 'page') return;
    session.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    keepPainting(session);
  }
}
