// Finds API keys and passwords that a page shows as text beside a label. A later reply may show the value without its
// label, as after a click on Reveal, so the worker is told of the value as soon as it is read.
import { kindOfName, looksRandom } from '../../../shared/secret-names.ts';
import { closest, flatParent, isElement, selfAndAncestors, tagOf, unclobbered } from '../dom/tree.ts';

const ONE_TOKEN = /^\s*[\w.~+/=-]{16,400}\s*$/;
const MAX_LABEL_CHARS = 60;
const MAX_UNREPORTED = 200;
/** A label is searched for up to `LEVELS` ancestors up, and at each level up to `SIBLINGS` siblings back. */
const [LEVELS, SIBLINGS] = [4, 8];

const unreported = new Set<string>();

/** Undefined for a node that may stand between a label and its value: a button, an icon, or a sentence of advice. */
function labelText(node: Node): string | undefined {
  if (isElement(node) ? /^(?:button|svg|script|style)$/.test(tagOf(node)) : !(node instanceof Text)) return undefined;
  const text = (isElement(node) ? unclobbered(node) : node).textContent?.trim() ?? '';
  return /\p{L}/u.test(text) && !/[.!]$/.test(text) ? text : undefined;
}

function labelBefore(node: Text): string | undefined {
  for (const from of [node, ...selfAndAncestors(flatParent(node)).take(LEVELS).map(unclobbered)]) {
    if (isElement(from) && tagOf(from) === 'tr') break;
    let sibling = from.previousSibling;
    for (let count = 0; sibling && count < SIBLINGS; count++, sibling = sibling.previousSibling) {
      const text = labelText(sibling);
      if (text) return text;
    }
  }
  return undefined;
}

function columnName(node: Text): string | undefined {
  const cell = closest(flatParent(node), 'td');
  const table = cell && closest(cell, 'table');
  if (!(cell instanceof HTMLTableCellElement && table instanceof HTMLTableElement)) return undefined;
  const header = table.rows[0]?.cells[cell.cellIndex];
  return header && header !== cell ? labelText(header) : undefined;
}

function namesSecret(label: string | undefined): boolean {
  const kind = label && label.length <= MAX_LABEL_CHARS && kindOfName(label);
  return kind === 'password' || kind === 'token';
}

export function noteShownText(node: Text): void {
  const { data } = node;
  if (unreported.size >= MAX_UNREPORTED || !ONE_TOKEN.test(data) || !looksRandom(data.trim())) return;
  if (namesSecret(columnName(node)) || namesSecret(labelBefore(node))) unreported.add(data.trim());
}

export function takeLabelledSecrets(): string[] {
  const found = [...unreported];
  unreported.clear();
  return found;
}
