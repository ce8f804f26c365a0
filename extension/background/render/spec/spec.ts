// Turns a stretch of an agent's trail into a file for @playwright/test.
import { isWebUrl, parseUrl } from '../../../../protocol/address.ts';
import type { Act } from '../../model/step.ts';
import type { Entry, Setting } from '../../model/trail.ts';
import { deedLines } from './deeds.ts';
import { helperSource, typesOf } from './helpers.ts';
import { string } from './literals.ts';
import { NotExportable, Script, type SpecOptions } from './script.ts';
import { changeLines, fixedOf, isThrottled, setUp } from './setting.ts';
import { type Move, moveLines } from './steps.ts';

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

const actOf = (entry: Entry | undefined): Act | undefined => entry?.step?.act;
const goesToAddress = (act: Act | undefined) =>
  act?.kind === 'navigate' && (act.how === 'opened' || act.how === 'navigated');

/** It only goes on with the step before. */
export function isSequel(entry: Entry): boolean {
  const act = actOf(entry);
  return (
    act?.kind === 'dialog' || (act?.kind === 'wait' && !Object.values({ ...act.condition, gone: false }).some(Boolean))
  );
}

/** Each step with those that only go on with it. */
export function grouped(entries: Entry[]): [Entry, ...Entry[]][] {
  const groups: [Entry, ...Entry[]][] = [];
  for (const entry of entries) {
    const act = actOf(entry);
    const cause = isSequel(entry) ? groups.findLast(([first]) => first.tabId === entry.tabId && first.step) : undefined;
    if (cause) cause.push(entry);
    else if (act?.kind !== 'navigate' || act.url !== 'about:blank' || groups.length > 0) groups.push([entry]);
  }
  return groups;
}

function fileOf(script: Script, body: string[]): string {
  const { title, isTyped } = script.options;
  const imports = ['expect', ...(isTyped ? typesOf(script.helpers).map((type) => `type ${type}`) : []), 'test'];
  const baseURL = script.baseUrl && `process.env.PLAYWRIGHT_BASE_URL ?? ${string(script.baseUrl)}`;
  const use = Object.entries({ baseURL, ...script.use }).filter(([, value]) => value);
  const indented = body
    .join('\n')
    .trim()
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^(?=.)/gm, '  ');
  return `${[
    `import { ${imports.join(', ')} } from '@playwright/test';`,
    ...(use.length > 0 ? [`test.use({\n${use.map(([name, value]) => `  ${name}: ${value},\n`).join('')}});`] : []),
    `test(${string(title)}, async ({ page }) => {\n${indented}\n});`,
    ...[...script.helpers].map((name) => helperSource(name, isTyped)),
  ].join('\n\n')}\n`;
}

const isAssertion = (line: string): boolean => /^(?:await )?expect[.(]/.test(line);

export function writeSpec(groups: [Entry, ...Entry[]][], options: SpecOptions): Spec {
  const script = new Script(options);
  const entries = groups.map(([entry]) => entry);
  const [first] = entries as [Entry];
  const opening = actOf(first);
  const start = goesToAddress(opening) && opening?.kind === 'navigate' ? opening.url : first.from;
  const base = parseUrl(options.reachable(start));
  script.baseUrl = base && isWebUrl(base) ? base.origin : undefined;
  script.pages.set(first.tabId, 'page');
  // With `last`, the test may begin in a popup, and so never has its opener.
  const own = entries.filter((entry) => entry.tabId === first.tabId && entry.step);
  const fixed = own.findLast(({ conditions }) => fixedOf(conditions))?.conditions ?? {};
  const isUnsure = (entry: Entry) => entry.tabId === first.tabId && fixedOf(entry.conditions) !== fixedOf(fixed);
  setUp(script, first.conditions, fixed, groups.flat().find(({ viewport }) => viewport)?.viewport);

  const settings = new Map<number, Setting>([
    [first.tabId, { mocks: [], conditions: { ...first.conditions, network: undefined } }],
  ]);
  const ms = groups.flat().reduce((sum, { step }) => sum + (step?.ms ?? 0) + 100, 0);
  const body = ms * 4 > TEST_MS ? [`test.setTimeout(${Math.ceil((ms * 4) / TEST_MS + 1) * 30}_000);`] : [];
  const leftOut: Spec['leftOut'] = [];
  for (const [index, [entry, ...sequels]] of groups.entries()) {
    const { step, deed, tabId } = entry;
    const page = script.pages.get(tabId);
    if (page) body.push(...changeLines(script, page, settings.get(tabId) ?? { mocks: [], conditions: {} }, entry));
    settings.set(tabId, entry);
    if (index === 0 && !goesToAddress(opening))
      body.push(`await page.goto(${script.input(script.relative(start), 'url')});`);
    try {
      const next = entries.slice(index + 1).find((later) => later.step);
      const move: Move | undefined = step && { entry, step, sequels, next, isUnsure: isUnsure(entry) };
      const isUsed = (id: number) => entries.some((later) => later.tabId === id);
      const lines = move ? moveLines(script, move, isUsed) : deed ? deedLines(script, page, deed, entry.url) : [];
      body.push(...lines, ...(lines.some(isAssertion) ? [''] : []));
    } catch (error) {
      if (!(error instanceof NotExportable)) throw error;
      leftOut.push({ position: index + 1, entry, why: error.message });
      if (step) body.push(`// TODO: a step (${step.act?.kind}) is missing here, because ${error.message}.`);
    }
  }
  return {
    source: fileOf(script, body),
    steps: groups.length - leftOut.length,
    assertions: body.filter(isAssertion).length,
    leftOut,
    caveats: [
      ...(goesToAddress(opening) ? [] : ['starts midway' as const]),
      ...(entries.some(({ conditions }) => isThrottled(conditions)) ? ['throttling' as const] : []),
      ...(own.some((entry) => isUnsure(entry) && actOf(entry)?.kind !== 'navigate')
        ? ['fixed conditions' as const]
        : []),
    ],
    variables: [...script.literals.variables.values()],
  };
}
