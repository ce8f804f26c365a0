import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { formatMarkdown } from '../scripts/format-markdown.ts';
import { ROOT } from '../test/support/processes.ts';
import { browserProgram } from './contenders.ts';

export interface Figures {
  text: string;
  chart?: string;
}

const PAGE = path.join(ROOT, 'docs', 'performance.md');

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { write: { type: 'boolean' }, verbose: { type: 'boolean' } },
});

/** Print each reply. */
export const isVerbose = !!values.verbose;

/** The parts that the command line names, or all, as `[name, part]`. */
export function chosenParts<Part>(parts: Record<string, Part>): [string, Part][] {
  if (!positionals.every((name) => Object.hasOwn(parts, name))) {
    console.error(`The parts are: ${Object.keys(parts).join(', ')}.`);
    process.exit(2);
  }
  return Object.entries(parts).filter(([name]) => positionals.length === 0 || positionals.includes(name));
}

function machine(): string {
  const browser = /^\D+\d+/.exec(
    execFileSync(browserProgram(), ['--version'], { encoding: 'utf8', stdio: 'pipe' }),
  )?.[0];
  return `${os.type()}, ${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${browser}, Node ${process.versions.node}`;
}

/** Prints a part's figures. With `--write`, they also replace those between its marks in the docs. */
export function record(part: string, { text, chart }: Figures): void {
  const figures = `${text}\n\nMeasured on ${machine()}.`;
  console.log(`\n${figures}`);
  if (!values.write) return;
  const marked = new RegExp(`(?<=<!-- ${part} -->\n)[^]*?(?=<!-- /${part} -->)`);
  fs.writeFileSync(PAGE, formatMarkdown(fs.readFileSync(PAGE, 'utf8').replace(marked, () => `${figures}\n`)));
  if (chart) fs.writeFileSync(path.join(ROOT, 'docs', 'images', `${part}.svg`), chart);
}
