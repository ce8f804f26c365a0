// Secrets that can be told by their shape: API keys, signed tokens, passwords in URLs and private keys. The table is
// our own, since secretlint's rules import Node APIs and want exact lengths, which a cut key lacks.
import { holdsSecret, isPlaceholder, looksRandom } from '../../../shared/secret-names.ts';
import { decodeBase64, decodePercents } from './escapes.ts';
import { cutAt, matchAt, type SecretSpan } from './span.ts';

const PLAIN = /[A-Za-z\d]*/y;
const DASHED = /[\w-]*/y;
const DOTTED = /[\w-]*(?:\.[\w-]+){0,4}/y;

/** How a key begins, what follows, and how much of that a whole key has at least. */
const KEYS: [prefix: string, body: RegExp, length: number][] = [
  ['gh[pousr]_', PLAIN, 30], // GitHub
  ['github_pat_', DASHED, 30],
  ['gl(?:pat|ptt|dt|rt|cbt|oas|soat)-', DOTTED, 20], // GitLab
  ['[sr]k_(?:live|test|prod)_|whsec_', PLAIN, 16], // Stripe, Clerk
  ['sk-(?:proj-|svcacct-|admin-|ant-[a-z]{3,5}\\d\\d-|or-v1-)?', DASHED, 20], // OpenAI, Anthropic, OpenRouter
  ['A[KS]IA', /[A-Z\d]*/y, 16], // AWS
  ['AIza|GOCSPX-', DASHED, 24], // Google
  ['ya29\\.', DOTTED, 20],
  ['xox[abeprs]-|xapp-', DASHED, 16], // Slack
  ['npm_|hf_|gsk_|r8_|xai-|pplx-', PLAIN, 30], // npm, Hugging Face, Groq, Replicate, xAI, Perplexity
  ['pypi-AgE', DASHED, 30],
  ['SG\\.', DOTTED, 30], // SendGrid
  ['shp(?:at|ca|pa|ss)_|do[opr]_v1_|lin_api_|ntn_|sbp_|nfp_', PLAIN, 30], // Shopify, DigitalOcean, Linear, Notion, Supabase, Netlify
  ['sb_secret_|dckr_pat_|sq0(?:atp|csp)-|PMAK-|figd_|xkeysib-', DASHED, 20], // Supabase, Docker, Square, Postman, Figma, Brevo
  ['hv[sb]\\.|dp\\.(?:pt|st)\\.', DOTTED, 24], // Vault, Doppler
  ['gl(?:sa|c)_|sntry[su]_|ATATT3', /[\w+/=-]*/y, 30], // Grafana, Sentry, Atlassian
  ['AGE-SECRET-KEY-1', PLAIN, 50],
];
const KEY_PREFIXES = KEYS.map(([prefix]) => new RegExp(prefix, 'y'));

const SIGNED_TOKEN = /eyJ[\w-]*(?:\.[\w-]*(?:\.[\w-]*(?:\.[\w-]+\.[\w-]+)?)?)?/y;
const AFTER_SCHEME = /[\w.~+/|:-]*[\w~+/-]=*/y;
const URL_PASSWORD = /(:\/\/[^\s/:@"<>]{0,200}:)([^\s/"<>…]{1,400})(?=@[\w[]|…)/y;
const WEBHOOK = /(:\/\/(?:hooks\.slack\.com\/services\/\w+\/\w+|discord(?:app)?\.com\/api\/webhooks\/\d+)\/)([\w-]+)/y;
const KEY_BEGIN = /BEGIN[A-Z\d +]{1,20}PRIVATE[ +]KEY(?:[ +]BLOCK)?-----/y;
/** Between a key's lines there may be its headers, a viewer's line numbers, or the quotes of a source file. */
const KEY_LINE =
  /((?:[\s"',]|\+\s|\d{1,5}\s|(?:Proc-Type|DEK-Info|Version|Comment): [^\n]{0,100}\n){0,200})([A-Za-z\d+/=]*)/y;
const KEY_END = /[\s"',+]{0,200}(?:\d{1,5}\s+)?(?:=[\w+/]{4}\s+)?-----END|…/y;

const STARTS = new RegExp(
  `\\b(?:${KEYS.map(([prefix]) => prefix).join('|')}|eyJ|[Bb]earer[ +]|Basic |Token |BEGIN)|://`,
  'g',
);

/** Each reader adds what it finds at `at`, and returns where the search goes on, so that nothing is read twice. */
type ShapeReader = (text: string, at: number, spans: SecretSpan[]) => number;

function add(spans: SecretSpan[], text: string, start: number, end: number, more?: Partial<SecretSpan>): number {
  spans.push({ start, end, value: text.slice(start, end), cut: cutAt(text, end)?.marked, ...more });
  return end;
}

const readKey: ShapeReader = (text, at, spans) => {
  const row = KEY_PREFIXES.findIndex((prefix) => matchAt(prefix, text, at));
  const [, pattern, length] = KEYS[row] as (typeof KEYS)[number];
  const start = (KEY_PREFIXES[row] as RegExp).lastIndex;
  const body = matchAt(pattern, text, start)?.[0] ?? '';
  const end = start + body.length;
  const cut = cutAt(text, end);
  const needed = cut ? (cut.marked ? 3 : 8) : Math.min(length, 20);
  if (body.length < needed || isPlaceholder(body)) return end;
  // Short prefixes also begin class names and identifiers, such as `sk-folding-cube` and `npm_config`.
  const wordy = body.split(/[_.-]/).every((word) => /^(?:[A-Z]?[a-z]*\d?|\d{1,4})$/.test(word));
  const doubtful = start - at <= 4 && !/^(?:gh._|AIza|AKIA)/.test(text.slice(at, start));
  if (doubtful && !/^[A-Z\d]{16}$/.test(body) && (wordy || !(cut?.marked || looksRandom(body, 8)))) return end;
  return add(spans, text, at, end, body.length < length ? { cut: true } : {});
};

const readSignedToken: ShapeReader = (text, at, spans) => {
  const token = matchAt(SIGNED_TOKEN, text, at)?.[0] ?? '';
  const parts = token.split('.');
  const end = at + token.length;
  if (parts.length >= 3 && token.length >= 24 && !token.endsWith('..')) return add(spans, text, at, end);
  // Any JSON in base64 begins like this. A token's header names its algorithm, type or key first.
  const isCut = token.length >= 10 && cutAt(text, end) && (parts[1] || /^eyJ(?:hbGci|0eXAi|raWQi)/.test(token));
  return isCut ? add(spans, text, at, end, { cut: true }) : end;
};

const readAfterScheme: ShapeReader = (text, at, spans) => {
  const isBasic = text.startsWith('Basic', at);
  const isBearer = /b/i.test(text[at] ?? '') && !isBasic;
  const start = at + (isBearer ? 'Bearer ' : 'Basic ').length;
  const value = matchAt(AFTER_SCHEME, text, start)?.[0] ?? '';
  const inHeader = /authorization\W{1,6}$/i.test(text.slice(Math.max(0, at - 20), at));
  const isSecret =
    (isBasic && value.length >= 8 && /^[ -9;-~]+:[ -~]+$/.test(decodeBase64(value) ?? '')) ||
    (inHeader && holdsSecret('token', value)) ||
    (isBearer && (looksRandom(value, 8) || (value.length >= 8 && /\d/.test(value) && !/^[A-Z]\w+\d$/.test(value))));
  if (isSecret && !isPlaceholder(value)) return add(spans, text, start, start + value.length);
  return value.length > 200 ? start + value.length : start;
};

const readUrl: ShapeReader = (text, at, spans) => {
  const match = matchAt(WEBHOOK, text, at) ?? matchAt(URL_PASSWORD, text, at);
  const [, head = '', value = ''] = match ?? [];
  const end = at + head.length + value.length;
  const isPort = text[end] === '…' && /^\d{1,5}(?:[?#]|$)/.test(value);
  if (!value || isPort || isPlaceholder(value) || /^(?:pass(?:word|wd)?|pwd)$/.test(value)) return at + 1;
  return add(spans, text, at + head.length, end, { value: decodePercents(value) });
};

const readPrivateKey: ShapeReader = (text, at, spans) => {
  const begin = matchAt(KEY_BEGIN, text, at);
  if (!begin) return at + 1;
  let [start, end] = [-1, at + begin[0].length];
  for (let isLong = true; isLong; ) {
    const [, gap = '', line = ''] = matchAt(KEY_LINE, text, end) ?? [];
    const lineEnd = end + gap.length + line.length;
    isLong = line.length >= 16;
    const isLast = matchAt(KEY_END, text, lineEnd) || (lineEnd === text.length && !/^[A-Z]?[a-z]+$/.test(line));
    if (!line || isPlaceholder(line) || !(isLong || isLast)) break;
    if (start < 0) start = end + gap.length;
    end = lineEnd;
  }
  if (start < 0) return end;
  const cut = !matchAt(KEY_END, text, end)?.[0].endsWith('END');
  return add(spans, text, start, end, { privateKey: true, cut });
};

function readerOf(start: string): ShapeReader {
  if (start === '://') return readUrl;
  if (start === 'eyJ') return readSignedToken;
  if (start === 'BEGIN') return readPrivateKey;
  return /^(?:bearer|basic|token)/i.test(start) ? readAfterScheme : readKey;
}

export function findShapes(text: string, spans: SecretSpan[]): void {
  for (let match = matchAt(STARTS, text, 0); match; )
    match = matchAt(STARTS, text, readerOf(match[0])(text, match.index, spans));
}
