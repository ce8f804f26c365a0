// The settings that are lists: each entry is checked as it is added, and refused beside its field.
import { TabwireError } from '../../protocol/errors.ts';
import { parseSiteRule } from '../../protocol/site-rules.ts';
import { onSettings, saveSettings, settings } from '../shared/settings.ts';
import { attempt, button, byId, draw, el } from '../ui/dom.ts';

/** Pasted lists come separated by commas or, from lines, by spaces. A phrase is not a list of sites. */
function parseSites(typed: string): string[] {
  const words = typed.split(/[\s,;]+/).filter(Boolean);
  return (words.length > 1 && words.every((word) => /[.:]\w|^localhost$/.test(word)) ? words : [typed]).map(
    parseSiteRule,
  );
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

const LISTS = { blockedSites: parseSites, recorderHosts: parseSites, uploadFolders: parseFolder };

export function wireLists(): void {
  for (const key of Object.keys(LISTS) as (keyof typeof LISTS)[]) {
    const form = byId<HTMLFormElement>(key);
    const input = form.querySelector('input') as HTMLInputElement;
    const errors = form.querySelector('.error') as HTMLElement;
    const add = async () => {
      await saveSettings({ [key]: [...new Set([...settings[key], ...LISTS[key](input.value)])] });
      input.value = '';
    };
    form.onsubmit = async (event) => {
      event.preventDefault();
      await attempt(add, errors);
      input.ariaInvalid = String(!!errors.textContent);
    };
    const remove = (entry: string) => saveSettings({ [key]: settings[key].filter((other) => other !== entry) });
    onSettings(() =>
      draw(form.querySelector('ul') as HTMLElement, settings[key], (entries) =>
        entries.map((entry) =>
          el(
            'li',
            {},
            entry,
            button('×', () => remove(entry), { ariaLabel: `Remove ${entry}` }),
          ),
        ),
      ),
    );
  }
}
