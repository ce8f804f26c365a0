// "Send to agent". The worker keeps each change to the draft, since the popup may close at any moment.
import { h } from 'preact';
import { ignore } from '../../protocol/async.ts';
import { ALL_TABS } from '../../protocol/wire.ts';
import { counted } from '../shared/text.ts';
import { type Draft, NOTE_CHARS, type Sent, type UiState, type UiTabState } from '../shared/ui-messages.ts';
import { attempt, button, byId, draw, options } from '../ui/dom.ts';
import { ask } from '../ui/worker.ts';
import { agentChoices, confirmSharing, workspaceChoices } from './agents.ts';

const note = byId<HTMLTextAreaElement>('note');
const recipient = byId<HTMLSelectElement>('recipient');
const panel = byId<HTMLDetailsElement>('report');
const errors = byId('send-error');
let draft: Draft = { note: '', picks: [] };
let restoring: Promise<void> | undefined;
/** Asks the user, if sending would also share the tab. */
let maySend = async (_scopeId: string): Promise<boolean> => false;

function save(tabId: number, change: Partial<Draft> = {}): Promise<void> {
  Object.assign(draft, change);
  byId('sent').textContent = '';
  return ask('saveDraft', { tabId, draft });
}

function drawPicks(tabId: number): void {
  byId('pick').textContent = draft.picks.length > 0 ? 'Pick another' : 'Pick element';
  const item = (pick: Draft['picks'][number]) => {
    const { key, label } = pick;
    const onInput = ({ target }: Event) => {
      pick.note = (target as HTMLInputElement).value;
      save(tabId).catch(ignore);
    };
    const remove = async () => {
      await save(tabId, { picks: draft.picks.filter((other) => other !== pick) });
      drawPicks(tabId);
    };
    return h(
      'li',
      { key },
      h('code', { class: 'one-line', title: label }, label),
      button('×', remove, { 'aria-label': `Remove ${label}` }),
      h('input', {
        type: 'text',
        value: pick.note,
        maxLength: NOTE_CHARS,
        placeholder: 'What about it? (optional)',
        'aria-label': `About ${label}`,
        onInput,
      }),
    );
  };
  draw(byId('picks'), draft.picks.map(item));
}

async function restore(tabId: number): Promise<void> {
  const { problem = '', ...kept } = await ask('draft', { tabId });
  draft = kept;
  note.value = draft.note;
  errors.textContent = problem;
  drawPicks(tabId);
  panel.hidden = false;
  panel.open = !!(draft.note || problem) || draft.picks.length > 0;
  if (problem) await save(tabId);
  if (panel.open) ([...byId('picks').querySelectorAll('input')].at(-1) ?? note).focus();
}

export async function drawReport(tabId: number, state: UiState, { unapproved }: UiTabState): Promise<void> {
  restoring ??= restore(tabId).catch((error: unknown) => {
    restoring = undefined;
    throw error;
  });
  await restoring;
  const workspaces = workspaceChoices(state, tabId);
  const all = [...agentChoices(state), ...workspaces, { id: ALL_TABS.id, label: 'any agent with all tabs' }];
  const isThere = (id: string) => state.agents.some(({ scope, inboxId }) => scope.id === id || inboxId === id);
  const owner = workspaces.find(({ owns }) => owns);
  const agents = state.agents.toSorted((a, b) => Number(!!a.quietSince) - Number(!!b.quietSince));
  const likeliest = agents.find(({ tab }) => tab?.id === tabId) ?? agents[0];
  const scopeId = draft.scopeId ?? owner?.id ?? likeliest?.inboxId ?? ALL_TABS.id;
  // Once the user can see the recipient, it must not change as agents come and go.
  if (panel.open) draft.scopeId = scopeId;
  draw(recipient, options(all, scopeId, 'one that has gone'));
  if (recipient.value !== scopeId) recipient.value = scopeId;
  const wouldShare = (id: string) => workspaces.some((workspace) => workspace.id === id && !workspace.owns);
  maySend = async (id) => !wouldShare(id) || confirmSharing(state, id, 'Share and send');
  const chosen = all.find(({ id }) => id === scopeId);
  const shares = chosen && wouldShare(scopeId);
  const site = unapproved.find(({ id }) => id === scopeId)?.site;
  const hints = [
    chosen ? !isThere(scopeId) && 'No agent is connected there.' : 'Choose another recipient.',
    scopeId === ALL_TABS.id && 'The first that asks for it gets it.',
    shares && `Sending also shares this tab with ${chosen.label}${owner ? `, and takes it from ${owner.label}` : ''}.`,
    shares && site && `To use the tab, it needs your approval of ${site}.`,
  ];
  byId('send-hint').textContent = hints.filter(Boolean).join(' ');
}

function sentText({ receivers, quiet, unread, dropped }: Sent, wasCopied: boolean): string {
  const [names, unsure] = [receivers, quiet].map((list) => [...new Set(list)].join(', '));
  const kept = unsure
    ? `Kept for ${unsure}, which may have quit. It hears of the report at its next call.`
    : 'Nobody has it yet: it is kept until an agent connects.';
  const sentences = [
    names ? `Sent to ${names}.` : kept,
    wasCopied ? 'A prompt was copied: paste it to your agent.' : 'Tell your agent to call read_report.',
    unread > 1 && `${counted(unread, 'report')} are unread.`,
    dropped && 'The oldest was dropped to make room.',
  ];
  return sentences.filter(Boolean).join(' ');
}

async function send(tabId: number, scopeId: string): Promise<void> {
  await save(tabId, { scopeId });
  const sent = await ask('sendReport', { tabId, scopeId });
  Object.assign(draft, { note: '', picks: [] });
  note.value = '';
  drawPicks(tabId);
  const wasCopied = await navigator.clipboard.writeText(sent.prompt).then(() => true, ignore);
  byId('sent').className = sent.receivers.length > 0 ? 'done' : 'warning';
  byId('sent').textContent = sentText(sent, !!wasCopied);
}

export function wireReport(tabId: number, redraw: () => void): void {
  note.maxLength = NOTE_CHARS;
  panel.ontoggle = () => {
    if (panel.open && recipient.value) draft.scopeId ??= recipient.value;
  };
  note.oninput = () => save(tabId, { note: note.value }).catch(ignore);
  recipient.oninput = () => save(tabId, { scopeId: recipient.value }).then(redraw, ignore);
  byId('pick').onclick = ({ detail: clicks }) =>
    attempt(async () => {
      await save(tabId, { scopeId: recipient.value });
      await ask('pickElement', { tabId, byKeyboard: clicks === 0 });
      window.close();
    }, errors);
  byId('send').onsubmit = async (event) => {
    event.preventDefault();
    const fields = byId<HTMLFieldSetElement>('send-fields');
    const [focused, scopeId] = [document.activeElement as HTMLElement | null, recipient.value];
    await attempt(async () => {
      if (!(await maySend(scopeId))) return;
      fields.disabled = true;
      await send(tabId, scopeId);
    }, errors);
    fields.disabled = false;
    focused?.focus();
    byId('send').scrollIntoView({ block: 'nearest' });
    redraw();
  };
}
