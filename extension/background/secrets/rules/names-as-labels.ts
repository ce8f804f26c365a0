// Secrets that a page shows to people, after a label: in a list of terms, a table's row, a field or a sentence.
import { kindOfName, looksRandom } from '../../../shared/secret-names.ts';
import { readPlain } from './named-values.ts';
import { matchAt, type SecretSpan } from './span.ts';

const LAST_WORD = /(?:secret|token|key|password|passphrase)\b/gi;
/** Between a label and its value: punctuation, markup, an aside, or the buttons that go with a key. */
const GAP = /(?:[\s:|*`"']|\b(?:is|Copy|Show|Reveal|Hide)\b|\([^()\n]{0,40}\)|<[^<>]{0,300}>){1,60}/y;
const VALUE = /(?:[\w.~+/=%!*$-]{0,2000}[\w+/=!$-])?/y;
const LABEL_CHARS = 40;

export function findLabelled(text: string, spans: SecretSpan[]): void {
  for (let word = matchAt(LAST_WORD, text, 0); word; ) {
    let end = word.index + word[0].length;
    const gap = matchAt(GAP, text, end)?.[0];
    const found = gap ? readPlain(VALUE, text, end + gap.length) : undefined;
    if (found && found.value.length >= 8) {
      const label = /[^\n<>|]*$/.exec(text.slice(Math.max(0, end - LABEL_CHARS), end))?.[0] ?? '';
      const kind = kindOfName(label);
      const isAssignment = /^\w+=[^=]/.test(found.value);
      // Under a heading "Token" may stand anything, so the value must look generated.
      if (
        kind &&
        kind !== 'hint' &&
        !isAssignment &&
        looksRandom(found.value, kind === 'password' || found.cut ? 8 : 16)
      )
        spans.push(found);
      end = found.value.length > 400 ? found.end : end;
    }
    word = matchAt(LAST_WORD, text, end);
  }
}
