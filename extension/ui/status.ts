import type { UiState } from '../shared/ui.ts';
import { attempt, button, byId, draw, el } from './dom.ts';
import { settings, store } from './settings.ts';
import { ask } from './worker.ts';

/** The dot and words for the bridge's state, the button that pauses it, and its problem if it has one. `running` says that all is well. */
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
  Object.assign(byId('pause'), {
    hidden: !settings.enabled || !endpoint,
    textContent: settings.paused ? 'Resume' : 'Pause',
    className: settings.paused ? 'primary' : '',
    onclick: () => attempt(() => store.save({ paused: !settings.paused })),
  });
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
