// The CSS part of `inspect`.
import { bare, joined, type Phrase, say } from '../../../shared/phrase.ts';
import { type MatchedDeclaration, readingStyles } from '../../page/styles/matched-styles.ts';
import type { Target } from '../../page/target.ts';

const LISTED = 60;
const LISTED_RIVALS = 6;

/** Without `wanted`, every declaration of the page's own that wins. With it, those properties and what they overrule. */
export function styleLines({ page, id }: Target, wanted: string[] | undefined): Promise<Phrase[]> {
  return readingStyles(page, async (reader) => {
    const { all, winners } = await reader.of(id);
    const write = async (declaration: MatchedDeclaration) =>
      say`${bare(declaration.name)}: ${bare(declaration.value, { max: 200 })} ${declaration.inherited ? 'inherited ' : ''}from ${await reader.originOf(declaration)}`;
    if (!wanted?.length) {
      const own = [...new Set(winners.values())].filter(
        ({ browserDefault, inherited, name }) => !browserDefault && !(inherited && name.startsWith('--')),
      );
      const ordered = own.toSorted((a, b) => all.indexOf(b) - all.indexOf(a));
      const lines = await Promise.all(
        ordered.slice(0, LISTED).map(async (declaration) => {
          const isPartly = declaration.longhands.some((longhand) => winners.get(longhand) !== declaration);
          return say`${await write(declaration)}${isPartly && ', partly overruled'}`;
        }),
      );
      return own.length > LISTED ? [...lines, say`… ${own.length - LISTED} more; ask for them with styles`] : lines;
    }
    const names = wanted.map((name) =>
      name.startsWith('--') ? name : name.replace(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase(),
    );
    const computed = await page.call('computedStyles', id, names);
    return Promise.all(
      names.map(async (name, index) => {
        const { value, longhands } = computed[index] ?? { value: '', longhands: [] };
        const wins = (declaration: MatchedDeclaration) => longhands.some((each) => winners.get(each) === declaration);
        const listed = all
          .filter((declaration) => declaration.longhands.some((longhand) => longhands.includes(longhand)))
          .filter((declaration) => wins(declaration) || !(declaration.browserDefault || declaration.inherited))
          .reverse()
          .slice(0, LISTED_RIVALS);
        const lines = await Promise.all(
          listed.map(async (declaration) => say`${wins(declaration) ? '' : 'overruled: '}${await write(declaration)}`),
        );
        const computedValue = value ? bare(value, { max: 200 }) : 'not a property that is set';
        return joined('\n', say`${bare(name)} is ${computedValue}${lines.length === 0 && ', by no rule'}`, ...lines);
      }),
    );
  });
}
