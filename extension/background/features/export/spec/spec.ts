// Turns a stretch of an agent's log of steps into a file for @playwright/test.
import { isWebUrl, parseUrl } from '../../../../../protocol/address.ts';
import type { Act } from '../../../model/step.ts';
import type { Entry, Setting } from '../step-log.ts';
import { changeLines, isThrottled, setUp, testWideKey } from './conditions.ts';
import { helperSource, typesOf } from './helpers.ts';
import { string } from './literals.ts';
import { otherStepLines } from './other-steps.ts';
import { NotExportable, SpecFile, type SpecOptions } from './spec-file.ts';
import { type StepGroup, stepGroupLines } from './steps.ts';

export interface Spec {
  source: string;
  steps: number;
  assertions: number;
  /** `position` counts from 1, among the steps that were asked for. */
  leftOut: { position: number; entry: Entry; why: string }[];
  /** How the test's conditions differ from the agent's. */
  caveats: ('starts midway' | 'throttling' | 'fixed conditions')[];
  variables: string[];
}

/** Playwright's own limit for a test. */
const TEST_MS = 30_000;
/** The most that `scriptsLoaded` waits. */
const SCRIPTS_MS = 10_000;

const actOf = (entry: Entry | undefined): Act | undefined => entry?.step?.act;
const goesToAddress = (act: Act | undefined) =>
  act?.kind === 'navigate' && (act.how === 'opened' || act.how === 'navigated');

/** An action or a check, which is what `last` counts. */
export const isCounted = ({ step, other }: Entry): boolean => !!step || other?.kind === 'expect';

/** A dialog's answer, a file chooser's files and a bare wait belong to the step before. */
function isFollowUp(entry: Entry): boolean {
  const act = actOf(entry);
  if (act?.kind === 'call') return act.method === 'fileChooser.setFiles';
  return (
    act?.kind === 'dialog' || (act?.kind === 'wait' && !Object.values({ ...act.condition, gone: false }).some(Boolean))
  );
}

/** Each step with its follow-ups. Opening an empty tab is left out. */
export function grouped(entries: Entry[]): [Entry, ...Entry[]][] {
  const groups: [Entry, ...Entry[]][] = [];
  for (const entry of entries) {
    const act = actOf(entry);
    const cause = isFollowUp(entry)
      ? groups.findLast(([first]) => first.tabId === entry.tabId && first.step)
      : undefined;
    const isEmptyTab =
      act?.kind === 'navigate' && act.url === 'about:blank' && (act.how === 'opened' || groups.length === 0);
    if (cause) cause.push(entry);
    else if (!isEmptyTab) groups.push([entry]);
  }
  return groups;
}

function fileOf(file: SpecFile, body: string[]): string {
  const { title, isTyped } = file.options;
  const imports = ['expect', ...(isTyped ? typesOf(file.helpers).map((type) => `type ${type}`) : []), 'test'];
  const baseURL = file.baseUrl && `process.env.PLAYWRIGHT_BASE_URL ?? ${string(file.baseUrl)}`;
  const use = Object.entries({ baseURL, ...file.use }).filter(([, value]) => value);
  const indented = body
    .join('\n')
    .trim()
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^(?=.)/gm, '  ');
  return `${[
    `import { ${imports.join(', ')} } from '@playwright/test';`,
    ...(use.length > 0 ? [`test.use({\n${use.map(([name, value]) => `  ${name}: ${value},\n`).join('')}});`] : []),
    `test(${string(title)}, async ({ page${file.contexts.size > 0 ? ', browser' : ''} }) => {\n${indented}\n});`,
    ...[...file.helpers].map((name) => helperSource(name, isTyped)),
  ].join('\n\n')}\n`;
}

/** A script's `newPage`. A page of another identity than the test's first gets a browser context of its own. */
function newPageLines(file: SpecFile, { tabId, identity }: Entry, first: Entry): string[] {
  const lines: string[] = [];
  if (identity !== first.identity && !file.contexts.has(identity)) {
    file.contexts.set(identity, file.name('otherUser'));
    lines.push(`const ${file.contexts.get(identity)} = await browser.newContext();`);
  }
  const name = file.name('otherPage');
  file.pages.set(tabId, name);
  return [...lines, `const ${name} = await ${file.contexts.get(identity) ?? 'page.context()'}.newPage();`];
}

const isAssertion = (line: string): boolean => /^(?:await )?expect[.(]/.test(line);

export function writeSpec(groups: [Entry, ...Entry[]][], options: SpecOptions): Spec {
  const file = new SpecFile(options);
  const entries = groups.map(([entry]) => entry);
  const [first] = entries as [Entry];
  const opening = actOf(first);
  const start = goesToAddress(opening) && opening?.kind === 'navigate' ? opening.url : first.from;
  const base = parseUrl(options.reachable(start));
  file.baseUrl = base && isWebUrl(base) ? base.origin : undefined;
  file.pages.set(first.tabId, 'page');
  // With `last`, the test may begin in a popup, and so never has its opener.
  const own = entries.filter((entry) => entry.tabId === first.tabId && entry.step);
  const fixed = own.findLast(({ conditions }) => testWideKey(conditions))?.conditions ?? {};
  const hadOtherConditions = (entry: Entry) =>
    entry.tabId === first.tabId && testWideKey(entry.conditions) !== testWideKey(fixed);
  setUp(file, first.conditions, fixed, groups.flat().find(({ viewport }) => viewport)?.viewport);

  const { width, height, colorScheme } = first.conditions;
  const settings = new Map<number, Setting>([[first.tabId, { mocks: [], conditions: { width, height, colorScheme } }]]);
  const ms = groups
    .flat()
    .reduce((sum, { step, other }) => sum + (step?.ms ?? (other?.kind === 'expect' ? other.ms : 0)) + 100, 0);
  const lateDocuments = new Set(entries.flatMap(({ lateScriptsIn }) => lateScriptsIn ?? []));
  const mostMs = ms * 4 + lateDocuments.size * SCRIPTS_MS;
  const body = mostMs > TEST_MS ? [`test.setTimeout(${Math.ceil(mostMs / TEST_MS + 1) * 30}_000);`] : [];
  const leftOut: Spec['leftOut'] = [];
  for (const [index, [entry, ...followUps]] of groups.entries()) {
    const { step, other, tabId } = entry;
    if (entry.isInNewPage && !file.pages.has(tabId)) body.push(...newPageLines(file, entry, first));
    const page = file.pages.get(tabId);
    if (page) body.push(...changeLines(file, page, settings.get(tabId) ?? { mocks: [], conditions: {} }, entry));
    settings.set(tabId, entry);
    if (index === 0 && !goesToAddress(opening))
      body.push(`await page.goto(${file.input(file.relative(start), 'url')});`);
    if (page && lateDocuments.delete(entry.lateScriptsIn ?? ''))
      body.push(`await ${file.helper('scriptsLoaded')}(${page});`);
    try {
      const next = entries.slice(index + 1).find(isCounted);
      const group: StepGroup | undefined = step && {
        entry,
        step,
        followUps,
        next,
        hadOtherConditions: hadOtherConditions(entry),
      };
      const isUsed = (id: number) => entries.some((later) => later.tabId === id);
      const lines = group
        ? stepGroupLines(file, group, isUsed)
        : other
          ? otherStepLines(file, page, other, entry.url)
          : [];
      body.push(...lines, ...(lines.some(isAssertion) && next?.other?.kind !== 'expect' ? [''] : []));
    } catch (error) {
      if (!(error instanceof NotExportable)) throw error;
      leftOut.push({ position: index + 1, entry, why: error.message });
      const kind = step?.act?.kind === 'call' ? step.act.method : (step?.act?.kind ?? other?.kind);
      if (isCounted(entry) || other?.kind === 'value expect')
        body.push(`// TODO: a step (${kind}) is missing here, because ${error.message}.`);
    }
  }
  return {
    source: fileOf(file, body),
    steps: groups.length - leftOut.length,
    assertions: body.filter(isAssertion).length,
    leftOut,
    caveats: [
      ...(goesToAddress(opening) ? [] : ['starts midway' as const]),
      ...(entries.some(({ conditions }) => isThrottled(conditions)) ? ['throttling' as const] : []),
      ...(own.some((entry) => hadOtherConditions(entry) && actOf(entry)?.kind !== 'navigate')
        ? ['fixed conditions' as const]
        : []),
    ],
    variables: [...file.literals.variables.values()],
  };
}
