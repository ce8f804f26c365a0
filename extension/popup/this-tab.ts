// The tab that the popup was opened on: sharing it, and its console.
import { h } from 'preact';
import { counted } from '../shared/text.ts';
import type { UiState, UiTabState } from '../shared/ui-messages.ts';
import { attempt, button, byId, type Child, draw, options } from '../ui/dom.ts';
import { approvalNotice } from '../ui/remotes.ts';
import { ask } from '../ui/worker.ts';
import { confirmSharing, workspaceChoices } from './agents.ts';
import { drawReport, wireReport } from './report.ts';

const panel = byId<HTMLDetailsElement>('console');
/** The workspace that is chosen in the list. It must not change as workspaces come and go. */
let chosen: string | undefined;

function shareControls(tabId: number, state: UiState): Child {
  const choices = workspaceChoices(state, tabId);
  chosen ??= choices[0]?.id;
  if (!chosen) return undefined;
  const share = async (workspaceId = '') => {
    if (await confirmSharing(state, workspaceId, 'Share')) await ask('share', { tabId, workspaceId });
  };
  const onInput = ({ target }: Event) => {
    chosen = (target as HTMLSelectElement).value;
  };
  const label = 'Workspace to share with';
  return [
    h('select', { class: 'grow', 'aria-label': label, value: chosen, onInput }, options(choices, chosen)),
    button('Share this tab', () => share(chosen)),
  ];
}

function drawSharing(tabId: number, state: UiState, { barred, unapproved }: UiTabState): void {
  const owner = workspaceChoices(state, tabId).find(({ owns }) => owns);
  const controls = owner
    ? [
        h('span', { class: 'grow' }, 'Shared with ', h('strong', {}, owner.label)),
        button('Take it back', () => ask('takeBack', { tabId })),
      ]
    : barred
      ? h('small', {}, barred)
      : shareControls(tabId, state);
  draw(byId('sharing'), controls);
  const waiting = unapproved.find(({ id }) => id === owner?.id);
  draw(byId('approval'), waiting && approvalNotice(waiting));
}

function drawIdentity({ identity }: UiTabState): void {
  draw(byId('identity'), identity && ['Identity ', h('strong', {}, identity), ': its own sign-in on localhost']);
}

function drawConsole({ recorded, counts: { errors, warnings, logs }, messages }: UiTabState): void {
  const count = (number: number, noun: string) => h('span', { class: number > 0 ? noun : '' }, counted(number, noun));
  draw(
    byId('counts'),
    recorded
      ? ['Console: ', count(errors, 'error'), ', ', count(warnings, 'warning'), ', ', count(logs, 'log')]
      : 'Console: open to read it',
  );
  const list = byId('messages');
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 5;
  draw(
    list,
    messages.map(({ level, text }) => h('li', { class: level }, text)),
  );
  if (atEnd) list.scrollTop = list.scrollHeight;
}

export async function drawThisTab(tabId: number, state: UiState): Promise<void> {
  const page = await ask('page', { tabId, withMessages: panel.open });
  drawSharing(tabId, state, page);
  drawIdentity(page);
  drawConsole(page);
  byId('page').hidden = !!page.barred;
  await drawReport(tabId, state, page);
}

export function wireThisTab(tabId: number, redraw: () => void): void {
  panel.ontoggle = redraw;
  byId('clear').onclick = () => attempt(() => ask('clearConsole', { tabId }));
  wireReport(tabId, redraw);
}
