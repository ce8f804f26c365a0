// How places in source files are written.
import { bare, type Phrase, say } from '../../shared/phrase.ts';
import type { SourcePlace } from '../model/stack.ts';

/** Such as `src/cart.ts:42`. */
export function placePhrase({ path, line, column }: SourcePlace): Phrase {
  return say`${bare(path.replace(/\s/g, ' '), { max: 200 })}${line !== undefined && say`:${line}`}${column !== undefined && say`:${column}`}`;
}

export function stackLines(stack: SourcePlace[]): Phrase[] {
  const lines: Phrase[] = [];
  let folded = 0;
  for (const place of [...stack, undefined]) {
    if (place?.isLibrary) {
      folded++;
      continue;
    }
    if (folded > 0) lines.push(say`… ${folded} in libraries`);
    folded = 0;
    if (place?.name) lines.push(say`at ${bare(place.name, { max: 60 })} (${placePhrase(place)})`);
    else if (place) lines.push(say`at ${placePhrase(place)}`);
  }
  return lines;
}
