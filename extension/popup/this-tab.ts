// The tab that the popup was opened on: sharing it, and its console.
import { counted } from '../shared/text.ts';
import type { PageState, UiState } from '../shared/ui.ts';
import { attempt, button, byId, type Child, draw, el } from '../ui/dom.ts';
import { approvalNotice } from '../ui/remotes.ts';
import { ask } from '../ui/worker.ts';
import { workspaceChoices } from './agents.ts';
import { drawReport, wireReport } from './report.ts';

const panel = byId<HTMLDetailsElement>('console');

function drawSharing(tabId: number, state: UiState, { barred, unapproved }: PageState): void {
  const choices = workspaceChoices(state, tabId);
  const owner = choices.find(({ owns }) => owns);
  byId('sharing').hidden = !barred && choices.length === 0;
  draw(byId('sharing'), { choices, barred }, (): Child[] => {
    if (owner)
      return [
        el('span', { className: 'grow' }, 'Shared with ', el('strong', {}, owner.label)),
        button('Take it back', () => ask('takeBack', { tabId })),
      ];
    if (barred) return [el('small', {}, barred)];
    const options = choices.map(({ id, label }) => el('option', { value: id }, label));
    const select = el('select', { className: 'grow', ariaLabel: 'Workspace to share with' }, ...options);
    return [select, button('Share this tab', () => ask('share', { tabId, workspaceId: select.value }))];
  });
  const waiting = unapproved.find(({ id }) => id === owner?.id);
  byId('approval').hidden = !waiting;
  draw(byId('approval'), waiting ?? null, () => (waiting ? approvalNotice(waiting) : []));
}

function drawIdentity({ identity }: PageState): void {
  byId('identity').hidden = !identity;
  draw(byId('identity'), identity ?? null, () => [
    'Identity ',
    el('strong', {}, identity ?? ''),
    ': its own sign-in on localhost',
  ]);
}

function drawConsole({ recorded, counts: { errors, warnings, logs }, messages }: PageState): void {
  const count = (number: number, noun: string) =>
    el('span', { className: number > 0 ? noun : '' }, counted(number, noun));
  draw(byId('counts'), [recorded, errors, warnings, logs], () =>
    recorded
      ? ['Console: ', count(errors, 'error'), ', ', count(warnings, 'warning'), ', ', count(logs, 'log')]
      : ['Console: open to read it'],
  );
  const list = byId('messages');
  const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 5;
  draw(list, messages, () => messages.map(({ level, text }) => el('li', { className: level }, text)));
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
