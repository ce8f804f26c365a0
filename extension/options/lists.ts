// The settings that are lists: each entry is checked as it is added, and refused beside its field.
import { h } from 'preact';
import { TabwireError } from '../../protocol/errors.ts';
import { parseSiteRule } from '../../protocol/site-rules.ts';
import { attempt, button, byId, type Child, draw } from '../ui/dom.ts';
import { save, settings, store } from '../ui/settings.ts';
import { ask } from '../ui/worker.ts';
import { coverageOf, parseBlockedSite, withoutWww } from './blocked-sites.ts';

/**
 * A pasted list has commas, or spaces where it had line breaks. Ordinary words with spaces stay one entry, which is
 * then refused.
 */
function splitSites(typed: string): string[] {
  const words = typed
    .split(/\s+|[,;](?=https?:\/\/)/)
    // A page's address may have commas of its own.
    .flatMap((word) => (/[^/]\/[^/,;]|[?#]/.test(word) ? word : word.split(/[,;]/)))
    .filter(Boolean);
  return words.length > 1 && words.every((word) => /[.:]\w|:\/\/|^localhost$/.test(word)) ? words : [typed];
}

function parseFolder(typed: string): string[] {
  // Windows' "Copy as path" adds quotes.
  const folder = typed.trim().replace(/^"(.*)"$/, '$1');
  if (/^(?:~|[a-z]:)?[/\\]*$/i.test(folder))
    throw new TabwireError('That would be every file you have. Name a folder inside it.');
  if (!/^(?:~?[/\\]|[a-z]:[/\\])/i.test(folder))
    throw new TabwireError('Give the whole path, starting with /, ~/ or a drive letter.');
  return [folder.replace(/[/\\]+$/, '')];
}

async function mustBeFolder(path: string): Promise<void> {
  if (!(await ask('isFolder', { path }))) throw new TabwireError(`There is no folder ${path}. Check its spelling.`);
}

interface ListSetting {
  parse(typed: string): string[];
  check?(entry: string): Promise<void>;
  /** What saving these entries would do. */
  preview?(entries: string[]): string;
  /** A wider entry to offer in place of a stored one. */
  widen?(entry: string): string;
}

type ListKey = 'blockedSites' | 'recorderHosts' | 'uploadFolders';

const LISTS: Record<ListKey, ListSetting> = {
  blockedSites: {
    parse: (typed) => splitSites(typed).map(parseBlockedSite),
    preview: (rules) => `Will block ${[...new Set(rules)].map(coverageOf).join('; ')}.`,
    widen: withoutWww,
  },
  recorderHosts: { parse: (typed) => splitSites(typed).map(parseSiteRule) },
  uploadFolders: { parse: parseFolder, check: mustBeFolder },
};

/** Half-typed text is not yet a mistake, so it gets no message. */
function previewOf({ parse, preview }: ListSetting, typed: string): string {
  try {
    return preview?.(parse(typed)) ?? '';
  } catch (error) {
    if (error instanceof TabwireError) return '';
    throw error;
  }
}

function saveList(key: ListKey, change: (entries: string[]) => string[]): Promise<boolean> {
  return save(() => ({ [key]: [...new Set(change(settings[key]))] }));
}

function entryItem(key: ListKey, entry: string): Child {
  const wider = LISTS[key].widen?.(entry) ?? entry;
  const replaceWith = (...entries: string[]) =>
    saveList(key, (all) => all.flatMap((other) => (other === entry ? entries : other)));
  return h(
    'li',
    { key: entry },
    entry,
    wider !== entry && button(`Cover all of ${wider}`, () => replaceWith(wider), { class: 'widen' }),
    button('×', () => replaceWith(), { 'aria-label': `Remove ${entry}` }),
  );
}

export function wireLists(): void {
  for (const key of Object.keys(LISTS) as ListKey[]) {
    const form = byId<HTMLFormElement>(key);
    const input = form.querySelector('input') as HTMLInputElement;
    const errors = form.querySelector('.error') as HTMLElement;
    const showPreview = () => form.querySelector('.preview')?.replaceChildren(previewOf(LISTS[key], input.value));
    const add = async () => {
      const typed = input.value;
      const entries = LISTS[key].parse(typed);
      for (const entry of entries) await LISTS[key].check?.(entry);
      const isSaved = await saveList(key, (all) => [...all, ...entries]);
      if (isSaved && input.value === typed) input.value = '';
      showPreview();
    };
    input.oninput = () => {
      errors.textContent = '';
      input.ariaInvalid = 'false';
      showPreview();
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      await attempt(add, errors);
      input.ariaInvalid = String(!!errors.textContent);
    };
    store.onChange(() =>
      draw(
        form.querySelector('ul') as HTMLElement,
        settings[key].map((entry) => entryItem(key, entry)),
      ),
    );
  }
}
