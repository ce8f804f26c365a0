// The line at the top of the popup and the options page, which says whether Tabwire runs.
import { h } from 'preact';
import browser from 'webextension-polyfill';
import type { Problem, UiState } from '../shared/ui-messages.ts';
import { attempt, button, byId, type Child, draw } from './dom.ts';
import { save, settings, store } from './settings.ts';
import { ask } from './worker.ts';

function problemNotice({ title, fix, more }: Problem, control: Child): Child {
  const rest = more && h('details', {}, h('summary', {}, 'If that does not help'), more);
  return [h('div', { class: 'grow' }, h('strong', {}, title), ' ', fix, rest), control];
}

/** For a page that finds a worker of another build. A worker of 0.1.0 does not reload itself after an update. */
export function offerReload(): void {
  const problem = { title: 'Tabwire was updated.', fix: 'The browser still runs the earlier build.' };
  const reload = button('Reload Tabwire', () => browser.runtime.reload(), { class: 'primary' });
  draw(byId('problem'), problemNotice(problem, reload));
}

/** Draws the state, the Pause button and any problem. `running` and `off` are the page's words for those two states. */
export function drawStatus({ host: { endpoint, problem } }: UiState, running: string, off = 'Off'): void {
  const [dot, text] = !settings.enabled
    ? ['', off]
    : problem
      ? ['bad', 'Not running']
      : !endpoint
        ? ['', 'Starting…']
        : settings.paused
          ? ['paused', 'Paused']
          : ['on', running];
  byId('dot').className = `dot ${dot}`;
  draw(byId('status'), text);
  Object.assign(byId('pause'), {
    hidden: !settings.enabled || !endpoint,
    className: settings.paused ? 'primary' : '',
    onclick: () => attempt(() => save(() => ({ paused: !settings.paused }))),
  });
  draw(byId('pause'), settings.paused ? 'Resume' : 'Pause');
  const shown = settings.enabled || store.isNewer ? problem : undefined;
  const retry = !store.isNewer && button('Try again', () => ask('retry', {}));
  draw(byId('problem'), shown && problemNotice(shown, retry));
}
