// The command line of the benchmark and the soak run, and the writing of their figures into the pages.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { formatMarkdown } from '../scripts/format-markdown.ts';
import { ROOT } from '../test/support/processes.ts';
import { browserProgram } from './contenders/contender.ts';
import { CONTENDER_NAMES, type ContenderName } from './contenders/contenders.ts';

/** Markdown, by the name of its place in a page: between `<!-- name -->` and `<!-- /name -->`. */
export type Figures = Record<string, string>;

const PAGES = ['README.md', 'docs/performance.md', 'bench/results.md'].map((name) => path.join(ROOT, name));
const TRACED_CHARS = 2000;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { write: { type: 'boolean' }, verbose: { type: 'boolean' }, only: { type: 'string' } },
});

function refuse(advice: string): never {
  console.error(advice);
  process.exit(2);
}

/** The parts that the command line names, or all, as `[name, part]`. */
export function chosenParts<Part>(parts: Record<string, Part>): [string, Part][] {
  if (!positionals.every((name) => Object.hasOwn(parts, name)))
    refuse(`The parts are: ${Object.keys(parts).join(', ')}.`);
  return Object.entries(parts).filter(([name]) => positionals.length === 0 || positionals.includes(name));
}

/** Of a table's columns, all or the one that `--only` names. */
export function chosenColumns<Name extends string>(names: Name[]): Name[] {
  const { only, write } = values;
  if (only === undefined) return names;
  if (write) refuse('--write needs every column, so leave out --only.');
  const chosen = names.filter((name) => name.toLowerCase().includes(only.toLowerCase()));
  return chosen.length > 0 ? chosen : refuse(`--only takes one of: ${names.join(', ')}.`);
}

export const chosenContenders = (): ContenderName[] => chosenColumns(CONTENDER_NAMES);

/** Printed with `--verbose`. */
export function trace(...texts: string[]): void {
  if (values.verbose) console.error(`\n${texts.map((text) => text.slice(0, TRACED_CHARS)).join('\n')}`);
}

function machine(): string {
  const version = execFileSync(browserProgram(), ['--version'], { encoding: 'utf8', stdio: 'pipe' });
  const processor = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`;
  return `${os.type()} with ${processor}, ${/^\D+\d+/.exec(version)?.[0]} and Node ${process.versions.node}`;
}

function write(name: string, text: string): void {
  const place = new RegExp(`(?<=<!-- ${name} -->\n)[^]*?(?=<!-- /${name} -->)`);
  const page = PAGES.find((file) => place.test(fs.readFileSync(file, 'utf8')));
  if (!page) throw new Error(`No page has a place for "${name}".`);
  fs.writeFileSync(page, formatMarkdown(fs.readFileSync(page, 'utf8').replace(place, () => `${text}\n`)));
}

/** Prints figures with the command and the machine that gave them. With `--write`, they replace those in the pages. */
export function record(command: string, figures: Figures): void {
  for (const [name, text] of Object.entries(figures)) {
    const signed = `${text}\n\nFrom \`npm run ${command}\`, on ${machine()}.`;
    console.log(`\n${signed}`);
    if (values.write) write(name, signed);
  }
}
