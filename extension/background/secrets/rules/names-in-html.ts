// Secrets in the attributes of inputs and meta tags.
import { holdsSecret, isPasswordName, looksRandom } from '../../../shared/secret-names.ts';
import { decodeEntities } from './escapes.ts';
import { matchAt, type SecretSpan } from './span.ts';

const TAG = /<(?:input|meta)(?=\s)/gi;
const ATTRIBUTE = /[\s/]*([^\s=<>/]+)(?:\s{0,9}=\s{0,9}(?:"([^"]*)("?)|'([^']*)('?)|([^\s>]*)))?/y;
const NAMING = ['name', 'id', 'property', 'http-equiv', 'autocomplete', 'aria-label'];

export function findInTags(text: string, inData: boolean, spans: SecretSpan[]): void {
  for (let tag = matchAt(TAG, text, 0); tag; ) {
    const attributes = new Map<string, SecretSpan>();
    let at = tag.index + tag[0].length;
    for (let match = matchAt(ATTRIBUTE, text, at); match; match = matchAt(ATTRIBUTE, text, at)) {
      at += match[0].length;
      const whole = match[2] ?? match[4] ?? match[6] ?? '';
      const quoted = !!(match[3] || match[5]);
      const start = at - whole.length - (quoted ? 1 : 0);
      const raw = whole.replace(/….*/s, '');
      const cut = raw !== whole || (!quoted && at === text.length);
      // Escaped quotes are for the next layer of decoding.
      if (!/^(?:\\|&quot;)/.test(match[6] ?? ''))
        attributes.set(`${match[1]}`.toLowerCase(), {
          start,
          end: start + raw.length,
          value: decodeEntities(raw),
          quoted,
          cut,
        });
    }
    const found = attributes.get('value') ?? attributes.get('content');
    // Markup shown as text is mostly an example.
    if (found?.value && (inData || looksRandom(found.value)) && isSecret(attributes, found.value)) spans.push(found);
    tag = matchAt(TAG, text, at);
  }
}

function isSecret(attributes: Map<string, SecretSpan>, value: string): boolean {
  const type = attributes.get('type')?.value.toLowerCase() ?? '';
  if (type === 'password') return true;
  if (/^(?:submit|button|reset|checkbox|radio)$/.test(type)) return false;
  return NAMING.some((attribute) => {
    const name = attributes.get(attribute)?.value ?? '';
    return holdsSecret(name, value) || (type !== 'hidden' && attributes.has('value') && isPasswordName(name));
  });
}
