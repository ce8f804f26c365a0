// Writes one step: what must be listened for first, its input, and the assertions about what it caused.
import { isSteady, normalize, steady } from '../../../../shared/export/steady-text.ts';
import type { Act, Step } from '../../../model/step.ts';
import type { Answered, Entry, PlacedOutcome } from '../step-log.ts';
import { actLines } from './acts.ts';
import { valueCode } from './agent-code.ts';
import { call, object, string, substringPattern, timeoutFor } from './literals.ts';
import { addressCode, assertionCode } from './locators.ts';
import { NotExportable, type SpecFile } from './spec-file.ts';

/** A step, with the answers to its dialogs and the waits for the rest of it. */
export interface StepGroup {
  entry: Entry;
  step: Step;
  followUps: Entry[];
  /** The step or check after it. */
  next?: Entry;
  /** It ran under other conditions than the test will, so what it showed may differ. */
  hadOtherConditions: boolean;
}

/** What has to be in place before the input, and what checks on it afterwards. */
type BeforeAndAfter = [before: string[], after: string[]];

const answersOf = (entries: Entry[]) => entries.flatMap(({ step }) => (step?.act?.kind === 'dialog' ? step.act : []));

function messageCode(file: SpecFile, message: string): string {
  const masked = file.literals.masked(message);
  if (isSteady(masked)) return string(masked);
  const match = steady(normalize(masked), [], masked);
  return match ? `expect.stringMatching(${substringPattern(match)})` : 'expect.any(String)';
}

function dialogs(file: SpecFile, page: string, { followUps }: StepGroup): BeforeAndAfter {
  const { signIns = [], asked = [] } = Object.groupBy(answersOf(followUps), ({ dialog, accept }) =>
    dialog.type === 'sign-in' ? 'signIns' : dialog.type === 'beforeunload' && accept ? 'leaving' : 'asked',
  );
  const signIn = signIns.findLast(({ accept }) => accept);
  if (signIn) {
    const [username, password] = [
      file.input(signIn.username ?? ''),
      file.input(signIn.answer ?? '', 'secret', 'HTTP password'),
    ];
    file.use.httpCredentials = object({ username, password });
  }
  if (asked.length === 0) return [[], []];
  const answers = asked.map(({ dialog, accept, answer = dialog.defaultText }) =>
    accept && dialog.type === 'prompt' ? file.input(answer ?? '', 'prose', dialog.message) : `${accept}`,
  );
  const name = file.name('dialogs');
  const messages = asked.map(({ dialog }) => messageCode(file, dialog.type === 'beforeunload' ? '' : dialog.message));
  return [
    [`const ${name} = ${call(file.helper('answerDialogs'), page, ...answers)};`],
    [`await expect.poll(() => ${name}).toEqual([${messages.join(', ')}]);`],
  ];
}

function popup(file: SpecFile, page: string, all: Entry[], isUsed: (tabId: number) => boolean): BeforeAndAfter {
  const [opened] = all.flatMap((entry) => entry.opened);
  if (!opened || !(opened.url || isUsed(opened.tabId))) return [[], []];
  const name = file.name('popup');
  file.pages.set(opened.tabId, name);
  const arrives = opened.url?.startsWith('http')
    ? [`await expect(${name}).toHaveURL(${addressCode(file, opened.url)});`]
    : [];
  // A link that is opened with a modifier has no opener, and so is no popup of the page's.
  return [
    [`const ${name}Opened = ${page}.context().waitForEvent('page');`],
    [`const ${name} = await ${name}Opened;`, ...arrives],
  ];
}

function download(file: SpecFile, page: string, all: Entry[]): BeforeAndAfter {
  const [fileName] = all.flatMap((entry) => entry.downloads);
  if (fileName === undefined) return [[], []];
  const name = file.name('download');
  const masked = file.literals.masked(fileName);
  const ending = /\.\w+$/.exec(masked)?.[0] ?? '';
  const matcher = isSteady(masked.replaceAll('_', ' ')) ? `toBe(${string(masked)})` : `toContain(${string(ending)})`;
  return [
    [`const ${name} = ${page}.waitForEvent('download');`],
    [`expect((await ${name}).suggestedFilename()).${matcher};`],
  ];
}

function fileChooser(file: SpecFile, page: string, { followUps }: StepGroup): BeforeAndAfter {
  const act = followUps.map(({ step }) => step?.act).find((each) => each?.kind === 'call');
  if (!act) return [[], []];
  const name = file.name('fileChooser');
  return [
    [`const ${name} = ${page}.waitForEvent('filechooser');`],
    [`await (await ${name}).setFiles(${valueCode(file, act.args[0])});`],
  ];
}

/** Playwright may report input as failed if the page closes before it has answered. That it closes is the proof. */
function closing(file: SpecFile, page: string, input: string[]): string[] {
  const name = file.name('closed');
  const last = `${input.at(-1)?.slice(0, -1)}.catch(() => {});`;
  return [`const ${name} = ${page}.waitForEvent('close');`, ...input.with(-1, last), `await ${name};`];
}

function response(file: SpecFile, page: string, request: Answered, isChecked: boolean): BeforeAndAfter {
  const name = file.name('response');
  const path = addressCode(file, request.url.replace(/\?.*/s, ''), true).replace(/\$\/$/, '($|\\?)/');
  const test = `${path}.test(it.url()) && it.request().method() === ${string(request.method)}`;
  return [
    [`const ${name} = ${page}.waitForResponse((it) => ${test});`],
    [isChecked ? `expect((await ${name}).status()).toBe(${request.status});` : `await ${name};`],
  ];
}

/** A message that fades during a wait would be just as gone if the step had failed. */
const isPositive = ({ claim }: PlacedOutcome): boolean => claim.is !== 'gone';

/** The outcomes that a step ended with, counting the waits that followed it. */
function finalOutcomes(all: Entry[], next: Entry | undefined): PlacedOutcome[] {
  // What an unfinished step showed, such as a spinner, was passing.
  const isPassing = ({ step }: Entry, index: number) =>
    step?.ending === 'unfinished' && (index < all.length - 1 || next?.step?.act?.kind === 'wait');
  const [first, ...later] = all.filter((each, index) => each.outcomes.length > 0 && !isPassing(each, index));
  if (first?.step?.ending !== 'shown') return first?.outcomes ?? [];
  return [...first.outcomes, ...later.flatMap(({ outcomes }) => outcomes.filter(isPositive))];
}

function outcomesOf(
  { entry, followUps, next, hadOtherConditions }: StepGroup,
  act: Act,
  hasAddress: boolean,
): PlacedOutcome[] {
  const isInEditor = act.kind === 'type' && !act.submitted && /rich|editor|terminal/.test(`${act.field?.kind}`);
  if (hadOtherConditions || isInEditor || (act.kind === 'scroll' && act.to) || entry.questions === 'raced') return [];
  // A wait for something to show is a check already.
  if (act.kind === 'wait') return entry.found ? [] : entry.outcomes.filter(isPositive);
  const found = finalOutcomes([entry, ...followUps], next);
  // Where a link leads is told by the address. What a form did is told by the page.
  const isVisit = act.kind === 'navigate' || (act.kind === 'click' && act.target.role === 'link');
  const isSlight = /hover|scroll|drag/.test(act.kind) || (act.kind === 'type' && !act.submitted);
  const needsNoMore = isSlight || (isVisit && hasAddress) || found.some(({ isIncidental }) => !isIncidental);
  const outcomes = found.filter(({ isIncidental }) => !(isIncidental && needsNoMore));
  return act.kind === 'scroll' || act.kind === 'hover' ? outcomes.slice(0, 1) : outcomes;
}

export function stepGroupLines(file: SpecFile, group: StepGroup, isUsed: (tabId: number) => boolean): string[] {
  const { entry, step, followUps, next } = group;
  const page = file.pages.get(entry.tabId);
  const { act } = step;
  if (!page || !act) throw new NotExportable('no exported step opened its tab');
  const stayed = answersOf(followUps).some(({ dialog, accept }) => !accept && /beforeunload|sign-in/.test(dialog.type));
  if (act.kind === 'navigate' && stayed) throw new NotExportable('it was called off in a dialog');
  const all = [entry, ...followUps];
  const ms = all.reduce((sum, each) => sum + (each.step?.ms ?? 0), 0);
  const timeout = object({ timeout: timeoutFor(ms) });
  const input = actLines(file, page, entry, step, timeout);

  const { url } = all.at(-1) ?? entry;
  const isClosed = all.some((each) => each.step?.ending === 'tab closed');
  const expected = act.kind === 'navigate' ? act.url : entry.from;
  const hasMoved = url !== expected && !isClosed && act.kind !== 'wait' && url.startsWith('http');
  const address = hasMoved && addressCode(file, url) !== addressCode(file, expected) && !group.hadOtherConditions;
  const waits = [
    fileChooser(file, page, group),
    dialogs(file, page, group),
    popup(file, page, all, isUsed),
    download(file, page, all),
  ];
  const shown = [
    ...(address ? [`await ${call(`expect(${page}).toHaveURL`, addressCode(file, url), timeout)};`] : []),
    ...new Set(outcomesOf(group, act, address).flatMap((outcome) => assertionCode(file, outcome, timeout) ?? [])),
  ];
  // Playwright does not wait for what a step causes. Where nothing else does, the server's answer must.
  const isChecked = shown.length > 0 || next?.other?.kind === 'expect';
  const mayAsk = !isClosed && step.ending !== 'sent' && !/navigate|wait|scroll|hover/.test(act.kind);
  const write = act.kind === 'type' && !act.submitted ? undefined : all.findLast((each) => each.write)?.write;
  if (mayAsk && write && (!isChecked || next?.step?.act?.kind === 'navigate'))
    waits.push(response(file, page, write, true));
  else if (mayAsk && entry.read && !isChecked && next && next.step?.act?.kind !== 'wait' && url === entry.from)
    waits.push(response(file, page, entry.read, false));
  return [
    ...waits.flatMap(([before]) => before),
    ...(isClosed && input.length > 0 ? closing(file, page, input) : input),
    ...waits.flatMap(([, after]) => after),
    ...shown,
  ];
}
