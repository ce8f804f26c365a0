import type { UiState } from '../shared/ui.ts';
import { button, byId, draw, el } from './dom.ts';
import { settings, store } from './settings.ts';
import { ask } from './worker.ts';

/** The dot and words for the bridge's state, and its problem if it has one. `running` says that all is well. */
export function drawStatus({ host: { endpoint, problem } }: UiState, running: string): void {
  const [dot, text] = !settings.enabled
    ? ['', 'Off']
    : problem
      ? ['bad', 'Not running']
      : !endpoint
        ? ['', 'Starting…']
        : settings.paused
          ? ['paused', 'Paused']
          : ['on', running];
  byId('dot').className = `dot ${dot}`;
  draw(byId('status'), text, () => [text]);
  const shown = settings.enabled || store.isNewer ? problem : undefined;
  byId('problem').hidden = !shown;
  draw(byId('problem'), shown ?? null, () =>
    shown
      ? [
          el('span', { className: 'grow' }, el('strong', {}, shown.title), ' ', shown.fix),
          !store.isNewer && button('Try again', () => ask('retry', {})),
        ]
      : [],
  );
}
