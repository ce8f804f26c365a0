// The tab that the popup was opened on: sharing it, its console, and sending it to an agent.
import { ALL_TABS } from '../../protocol/wire.ts';
import { counted } from '../shared/text.ts';
import type { PageState, UiState } from '../shared/ui.ts';
import { attempt, button, byId, type Child, draw, el } from '../ui/dom.ts';
import { ask } from '../ui/worker.ts';
import { scopeLabel } from './agents.ts';

const note = byId<HTMLTextAreaElement>('note');
const recipient = byId<HTMLSelectElement>('recipient');
const panel = byId<HTMLDetailsElement>('console');
let draftShown = false;

function drawSharing(tabId: number, state: UiState, { barred }: PageState): void {
  const choices = state.workspaces.map(({ scope, tabIds }) => ({
    id: scope.id,
    label: scopeLabel(scope, state),
    owns: tabIds.includes(tabId),
  }));
  const owner = choices.find(({ owns }) => owns);
  const option = ({ id, label }: { id: string; label: string }) => el('option', { value: id }, label);
  byId('sharing').hidden = !barred && choices.length === 0;
  draw(byId('sharing'), { choices, barred }, (): Child[] => {
    if (owner)
      return [
        el('span', { className: 'grow' }, 'Shared with ', el('strong', {}, owner.label)),
        button('Take it back', () => ask('takeBack', { tabId })),
      ];
    if (barred) return [el('small', {}, barred)];
    const select = el('select', { className: 'grow', ariaLabel: 'Workspace to share with' }, ...choices.map(option));
    return [select, button('Share this tab', () => ask('share', { tabId, workspaceId: select.value }))];
  });
  // The likeliest recipient comes first.
  const everyone = { id: ALL_TABS.id, label: 'agents with all tabs' };
  const hasAllTabsAgent = state.agents.some(({ scope }) => scope.kind === 'all');
  const recipients = [
    ...new Set([...(owner ? [owner] : []), ...(hasAllTabsAgent ? [everyone] : []), ...choices, everyone]),
  ];
  draw(recipient, recipients, () => recipients.map(option));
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
  drawConsole(page);
  byId('page').hidden = !!page.barred;
  byId('picked').textContent = page.draft.element ? `Picked: ${page.draft.element}` : '';
  if (draftShown || !(page.draft.note || page.draft.element)) return;
  draftShown = true;
  note.value ||= page.draft.note;
  byId<HTMLDetailsElement>('report').open = true;
}

export function wireThisTab(tabId: number, redraw: () => void): void {
  panel.ontoggle = redraw;
  byId('clear').onclick = () => attempt(() => ask('clearConsole', { tabId }));
  byId('pick').onclick = () =>
    attempt(async () => {
      await ask('pickElement', { tabId, note: note.value });
      window.close();
    });
  byId('send').onsubmit = (event) => {
    event.preventDefault();
    void attempt(async () => {
      await navigator.clipboard.writeText(
        await ask('sendReport', { tabId, scopeId: recipient.value, note: note.value }),
      );
      note.value = '';
      byId('sent').textContent = 'Sent, and copied as a prompt. Paste it to your agent.';
      redraw();
    });
  };
}
