// Writes one step: what must be listened for first, its input, and the assertions about what it caused.
import { isSteady, normalize, steady } from '../../../shared/spec/steady-text.ts';
import type { Act, Step } from '../../model/step.ts';
import type { Entry, Finding } from '../../model/trail.ts';
import { actLines } from './acts.ts';
import { call, object, soughtWithin, string } from './literals.ts';
import { addressCode, assertionCode } from './locators.ts';
import { NotExportable, type Script } from './script.ts';

/** A step, with the answers to its dialogs and the waits for the rest of it. */
export interface Move {
  entry: Entry;
  step: Step;
  sequels: Entry[];
  /** The step after it. */
  next?: Entry;
  /** It ran under other conditions than the test will, so what it showed may differ. */
  isUnsure: boolean;
}

/** What has to be in place before the input, and what checks on it afterwards. */
type Around = [before: string[], after: string[]];

/** A step that took longer may outlast Playwright's five seconds on a slower machine. */
const SLOW_MS = 2000;

const answersOf = (entries: Entry[]) => entries.flatMap(({ step }) => (step?.act?.kind === 'dialog' ? step.act : []));

function messageCode(script: Script, message: string): string {
  const masked = script.literals.masked(message);
  if (isSteady(masked)) return string(masked);
  const wording = steady(normalize(masked), [], masked);
  return wording ? `expect.stringMatching(${soughtWithin(wording)})` : 'expect.any(String)';
}

function dialogs(script: Script, page: string, { sequels }: Move): Around {
  const { signIns = [], asked = [] } = Object.groupBy(answersOf(sequels), ({ dialog, accept }) =>
    dialog.type === 'sign-in' ? 'signIns' : dialog.type === 'beforeunload' && accept ? 'leaving' : 'asked',
  );
  const signIn = signIns.findLast(({ accept }) => accept);
  if (signIn) {
    const [username, password] = [
      script.input(signIn.username ?? ''),
      script.input(signIn.answer ?? '', 'secret', 'HTTP password'),
    ];
    script.use.httpCredentials = object({ username, password });
  }
  if (asked.length === 0) return [[], []];
  const answers = asked.map(({ dialog, accept, answer = dialog.defaultText }) =>
    accept && dialog.type === 'prompt' ? script.input(answer ?? '', 'prose', dialog.message) : `${accept}`,
  );
  const name = script.name('dialogs');
  const messages = asked.map(({ dialog }) => messageCode(script, dialog.type === 'beforeunload' ? '' : dialog.message));
  return [
    [`const ${name} = ${call(script.helper('answerDialogs'), page, ...answers)};`],
    [`await expect.poll(() => ${name}).toEqual([${messages.join(', ')}]);`],
  ];
}

function popup(script: Script, page: string, all: Entry[], isUsed: (tabId: number) => boolean): Around {
  const [opened] = all.flatMap((entry) => entry.opened);
  if (!opened || !(opened.url || isUsed(opened.tabId))) return [[], []];
  const name = script.name('popup');
  script.pages.set(opened.tabId, name);
  const arrives = opened.url?.startsWith('http')
    ? [`await expect(${name}).toHaveURL(${addressCode(script, opened.url)});`]
    : [];
  // A link that is opened with a modifier has no opener, and so is no popup of the page's.
  return [
    [`const ${name}Opened = ${page}.context().waitForEvent('page');`],
    [`const ${name} = await ${name}Opened;`, ...arrives],
  ];
}

function download(script: Script, page: string, all: Entry[]): Around {
  const [file] = all.flatMap((entry) => entry.downloads);
  if (file === undefined) return [[], []];
  const name = script.name('download');
  const masked = script.literals.masked(file);
  const ending = /\.\w+$/.exec(masked)?.[0] ?? '';
  const matcher = isSteady(masked.replaceAll('_', ' ')) ? `toBe(${string(masked)})` : `toContain(${string(ending)})`;
  return [
    [`const ${name} = ${page}.waitForEvent('download');`],
    [`expect((await ${name}).suggestedFilename()).${matcher};`],
  ];
}

function response(script: Script, page: string, all: Entry[]): Around {
  const write = all.flatMap((entry) => entry.writes).at(-1);
  if (!write) return [[], []];
  const name = script.name('response');
  const path = addressCode(script, write.url.replace(/\?.*/s, ''), true).replace(/\$\/$/, '($|\\?)/');
  const test = `${path}.test(it.url()) && it.request().method() === ${string(write.method)}`;
  return [
    [`const ${name} = ${page}.waitForResponse((it) => ${test});`],
    [`expect((await ${name}).status()).toBe(${write.status});`],
  ];
}

function findingsOf({ entry, sequels, next, isUnsure }: Move, act: Act, hasAddress: boolean): Finding[] {
  const all = [entry, ...sequels];
  // What a later wait saw change was only on its way.
  const isPassing = next?.step?.act?.kind === 'wait' && next.findings.length > 0;
  const isInEditor = act.kind === 'type' && !act.submitted && /rich|editor|terminal/.test(`${act.field?.kind}`);
  if (isUnsure || isPassing || isInEditor || (act.kind === 'scroll' && act.to)) return [];
  if (entry.questions === 'raced' || (act.kind === 'wait' && entry.found)) return [];
  const found = all.findLast((each) => each.findings.length > 0)?.findings ?? [];
  // Where a link leads is told by the address. What a form did is told by the page.
  const isVisit = act.kind === 'navigate' || (act.kind === 'click' && act.target.role === 'link');
  const isSlight = /hover|scroll|drag/.test(act.kind) || (act.kind === 'type' && !act.submitted);
  const needsNoMore = isSlight || (isVisit && (hasAddress || found.length > 1));
  const findings = found.filter(({ isIncidental }) => !(isIncidental && needsNoMore));
  return findings.slice(0, act.kind === 'scroll' || act.kind === 'hover' ? 1 : 3);
}

export function moveLines(script: Script, move: Move, isUsed: (tabId: number) => boolean): string[] {
  const { entry, step, sequels, next } = move;
  const page = script.pages.get(entry.tabId);
  const { act } = step;
  if (!page || !act) throw new NotExportable('no exported step opened its tab');
  const stayed = answersOf(sequels).some(({ dialog, accept }) => !accept && /beforeunload|sign-in/.test(dialog.type));
  if (act.kind === 'navigate' && stayed) throw new NotExportable('it was called off in a dialog');
  const all = [entry, ...sequels];
  const ms = all.reduce((sum, each) => sum + (each.step?.ms ?? 0), 0);
  const timeout = ms > SLOW_MS ? object({ timeout: `${Math.max(15, Math.ceil(ms / 2000) * 5)}_000` }) : '';
  const input = actLines(script, page, entry, step, timeout);

  const { url } = all.at(-1) ?? entry;
  const isClosed = all.some((each) => each.step?.ending === 'tab closed');
  const expected = act.kind === 'navigate' ? act.url : entry.from;
  const hasMoved = url !== expected && !isClosed && act.kind !== 'wait' && url.startsWith('http');
  const address = hasMoved && addressCode(script, url) !== addressCode(script, expected) && !move.isUnsure;
  const arounds = [dialogs(script, page, move), popup(script, page, all, isUsed), download(script, page, all)];
  const shown = [
    ...(address ? [`await ${call(`expect(${page}).toHaveURL`, addressCode(script, url), timeout)};`] : []),
    ...new Set(
      findingsOf(move, act, address).flatMap(
        (finding, index) => assertionCode(script, finding, index === 0 ? timeout : '') ?? [],
      ),
    ),
  ];
  // The server's answer is the only outcome, or must not be cut off by leaving the page.
  const awaitsServer = shown.length === 0 || next?.step?.act?.kind === 'navigate';
  if (
    awaitsServer &&
    !isClosed &&
    !/navigate|wait|type|scroll|hover/.test(act.kind === 'type' && act.submitted ? '' : act.kind)
  )
    arounds.push(response(script, page, all));
  return [...arounds.flatMap(([before]) => before), ...input, ...arounds.flatMap(([, after]) => after), ...shown];
}
