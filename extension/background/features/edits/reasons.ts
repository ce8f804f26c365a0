// Why new declarations have changed no style.
import type { EditEffect, NewDeclaration } from '../../../shared/edits.ts';
import { bare, fromSite, type Phrase, say } from '../../../shared/phrase.ts';
import type { Page } from '../../page/page.ts';
import { readingStyles, type StyleReader } from '../../page/styles/matched-styles.ts';

const LISTED = 3;

export interface Reasons {
  /** What keeps declarations from applying. */
  obstacles: Phrase[];
  /** Declarations that win, and change nothing. */
  unchanging: Phrase[];
  /** Declarations that win, and whose effect the baseline cannot show. */
  applied: Phrase[];
}

const rulePhrase = ({ selector }: NewDeclaration): Phrase => bare(selector, { max: 80 });
const declarationPhrase = (declaration: NewDeclaration): Phrase =>
  say`${rulePhrase(declaration)} { ${bare(declaration.name)}: ${bare(declaration.value, { max: 40 })} }`;

function obstacleLine(declaration: NewDeclaration): Phrase {
  const rule = rulePhrase(declaration);
  switch (declaration.obstacle) {
    case 'condition':
      return say`${rule} is under ${bare(declaration.condition, { max: 80 })}, which does not hold`;
    case 'state':
      return say`${rule} needs ${bare(declaration.state)}, which no element that it matches has now`;
    case 'no match':
      return say`${rule} matches no element`;
    case 'hidden':
      return say`${rule} matches only hidden elements`;
  }
}

async function judge(reader: StyleReader, declarations: NewDeclaration[], found: Reasons): Promise<void> {
  for (const declaration of declarations) {
    if (declaration.obstacle) continue;
    const { id, pseudo, name, value, longhands, container, isCompared, isInPicture } = declaration;
    const { all, winners } = await reader.of(id, pseudo);
    const own = all.filter((each) => (each.name === name || each.longhands.includes(name)) && each.parsed === value);
    const rivals = longhands.flatMap((longhand) => winners.get(longhand) ?? []);
    const written = declarationPhrase(declaration);
    // The browser writes `margin: 0; margin-top: 1px` as one declaration, which is then found under neither name.
    const wins = rivals.some(
      (rival) => own.includes(rival) || (rival.name !== name && rival.selector === declaration.selector),
    );
    const [rival] = rivals;
    if (container && own.length === 0)
      found.obstacles.push(
        say`${rulePhrase(declaration)} is under ${bare(container, { max: 80 })}, which does not hold`,
      );
    else if (!wins && rival && !rival.inherited && !rival.browserDefault) {
      const winner = say`${bare(rival.name)}: ${bare(rival.value, { max: 60 })}`;
      found.obstacles.push(say`${written} is overruled by ${winner} from ${await reader.originOf(rival)}`);
    } else if (!isInPicture) found.unchanging.push(say`${written} applies, and shows only in use`);
    else if (!isCompared) found.applied.push(say`${written} now applies; what was there before is not known`);
    else if (name.startsWith('--'))
      found.unchanging.push(say`${written} applies, but nothing that shows takes its value`);
    else found.unchanging.push(say`${written} applies, and comes to what was there before`);
  }
}

export async function reasonsFor(page: Page, { declarations }: EditEffect): Promise<Reasons> {
  const found: Reasons = { obstacles: [], unchanging: [], applied: [] };
  if (declarations.some(({ obstacle }) => !obstacle))
    await readingStyles(page, (reader) => judge(reader, declarations, found));
  // These are the whole rule's.
  const byRule = new Map(declarations.filter(({ obstacle }) => obstacle).map((each) => [each.selector, each]));
  const listed = (lines: Phrase[]) => lines.slice(0, LISTED).map((line) => fromSite(page.site, line));
  return {
    obstacles: listed([...found.obstacles, ...byRule.values().map(obstacleLine)]),
    unchanging: listed(found.unchanging),
    applied: listed(found.applied),
  };
}
