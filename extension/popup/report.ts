// "Send to agent". The worker keeps each change to the draft, since the popup may close at any moment.
import { ignore } from '../../protocol/async.ts';
import { ALL_TABS } from '../../protocol/wire.ts';
import { counted } from '../shared/text.ts';
import { type Draft, NOTE_CHARS, type PageState, type Sent, type UiState } from '../shared/ui.ts';
import { attempt, button, byId, draw, el } from '../ui/dom.ts';
import { ask } from '../ui/worker.ts';
import { workspaceChoices } from './agents.ts';

const note = byId<HTMLTextAreaElement>('note');
const recipient = byId<HTMLSelectElement>('recipient');
const errors = byId('send-error');
let draft: Draft = { note: '', picks: [] };
let restoring: Promise<void> | undefined;

function save(tabId: number, change: Partial<Draft> = {}): Promise<void> {
  Object.assign(draft, change);
  byId('sent').textContent = '';
  return ask('saveDraft', { tabId, draft });
}

function drawPicks(tabId: number): void {
  byId('pick').textContent = draft.picks.length > 0 ? 'Pick another' : 'Pick element';
  const keys = draft.picks.map(({ key }) => key);
  draw(byId('picks'), keys, () =>
    draft.picks.map((pick) => {
      const { label } = pick;
      const ariaLabel = `About ${label}`;
      const field = el('input', { type: 'text', value: pick.note, maxLength: NOTE_CHARS, ariaLabel });
      field.placeholder = 'What about it? (optional)';
      field.oninput = () => {
        pick.note = field.value;
        save(tabId).catch(ignore);
      };
      const remove = async () => {
        await save(tabId, { picks: draft.picks.filter((other) => other !== pick) });
        drawPicks(tabId);
      };
      return el(
        'li',
        {},
        el('code', { className: 'one-line', title: label }, label),
        button('×', remove, { ariaLabel: `Remove ${label}` }),
        field,
      );
    }),
  );
}

async function restore(tabId: number): Promise<void> {
  const { problem = '', ...kept } = await ask('draft', { tabId });
  draft = kept;
  note.value = draft.note;
  errors.textContent = problem;
  drawPicks(tabId);
  const panel = byId<HTMLDetailsElement>('report');
  panel.hidden = false;
  panel.open = !!(draft.note || problem) || draft.picks.length > 0;
  if (problem) await save(tabId);
  if (panel.open) ([...byId('picks').querySelectorAll('input')].at(-1) ?? note).focus();
}

export async function drawReport(tabId: number, state: UiState, { unapproved }: PageState): Promise<void> {
  restoring ??= restore(tabId).catch((error: unknown) => {
    restoring = undefined;
    throw error;
  });
  await restoring;
  const all = [{ id: ALL_TABS.id, label: 'agents with all tabs', owns: false }, ...workspaceChoices(state, tabId)];
  const isThere = (id: string) => state.agents.some(({ scope }) => scope.id === id);
  // The likeliest recipient comes first.
  const choices = all.toSorted((a, b) => +b.owns - +a.owns || +isThere(b.id) - +isThere(a.id));
  // One who has left stays chosen, so that the report never goes to others unasked.
  const gone = draft.scopeId && !all.some(({ id }) => id === draft.scopeId) && draft.scopeId;
  if (gone) choices.push({ id: gone, label: 'a workspace that has gone', owns: false });
  draw(recipient, choices, () => choices.map(({ id, label }) => el('option', { value: id }, label)));
  const chosen = choices.find(({ id }) => id === draft.scopeId) ?? choices[0];
  if (!chosen) return;
  recipient.value = chosen.id;
  const owner = all.find(({ owns }) => owns);
  const shares = !gone && chosen.id !== ALL_TABS.id && !chosen.owns;
  const site = unapproved.find(({ id }) => id === chosen.id)?.site;
  const hints = [
    gone ? 'Choose another recipient.' : !isThere(chosen.id) && 'No agent is connected there.',
    shares && `Sending also shares this tab with ${chosen.label}${owner ? `, and takes it from ${owner.label}` : ''}.`,
    shares && site && `To use the tab, it needs your approval of ${site}.`,
  ];
  byId('send-hint').textContent = hints.filter(Boolean).join(' ');
}

function sentText({ receivers, unread, dropped }: Sent, wasCopied: boolean): string {
  const names = [...new Set(receivers)].join(', ');
  const sentences = [
    names ? `Sent to ${names}.` : 'Nobody has it yet: it is kept until an agent connects and asks.',
    wasCopied ? 'A prompt was copied: paste it to your agent.' : 'Tell your agent to call read_report.',
    unread > 1 && `${counted(unread, 'report')} are unread.`,
    dropped && 'The oldest was dropped to make room.',
  ];
  return sentences.filter(Boolean).join(' ');
}

async function send(tabId: number): Promise<void> {
  await save(tabId, { scopeId: recipient.value });
  const sent = await ask('sendReport', { tabId, scopeId: recipient.value });
  Object.assign(draft, { note: '', picks: [] });
  note.value = '';
  drawPicks(tabId);
  const wasCopied = await navigator.clipboard.writeText(sent.prompt).then(() => true, ignore);
  byId('sent').className = sent.receivers.length > 0 ? 'done' : 'warning';
  byId('sent').textContent = sentText(sent, !!wasCopied);
}

export function wireReport(tabId: number, redraw: () => void): void {
  note.maxLength = NOTE_CHARS;
  // Whoever is shown while the user writes is whom they write to.
  note.oninput = () => save(tabId, { note: note.value, scopeId: recipient.value }).catch(ignore);
  recipient.onchange = () => save(tabId, { scopeId: recipient.value }).then(redraw, ignore);
  byId('pick').onclick = () =>
    attempt(async () => {
      await save(tabId, { scopeId: recipient.value });
      await ask('pickElement', { tabId });
      window.close();
    }, errors);
  byId('send').onsubmit = async (event) => {
    event.preventDefault();
    const fields = byId<HTMLFieldSetElement>('send-fields');
    fields.disabled = true;
    await attempt(() => send(tabId), errors);
    fields.disabled = false;
    byId('send').scrollIntoView({ block: 'nearest' });
    redraw();
  };
}
