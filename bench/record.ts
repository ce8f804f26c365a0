import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT } from '../test/support/processes.ts';
import { findBrowser } from './contenders.ts';

const PAGE = path.join(ROOT, 'docs', 'performance.md');

const { positionals, values } = parseArgs({ allowPositionals: true, options: { write: { type: 'boolean' } } });

/** The parts that the command line names, or all, as `[name, part]`. */
export function chosenParts(parts) {
  if (!positionals.every((name) => Object.hasOwn(parts, name))) {
    console.error(`The parts are: ${Object.keys(parts).join(', ')}.`);
    process.exit(2);
  }
  return Object.entries(parts).filter(([name]) => positionals.length === 0 || positionals.includes(name));
}

function machine() {
  const [browser] = /^\D+\d+/.exec(execFileSync(findBrowser(), ['--version'], { encoding: 'utf8', stdio: 'pipe' }));
  return `${os.type()}, ${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${browser}, Node ${process.versions.node}`;
}

/** Prints a part's figures. With `--write`, they also replace those between its marks in the docs. */
export function record(part, { text, chart }) {
  const figures = `${text}\n\nMeasured on ${machine()}.`;
  console.log(`\n${figures}`);
  if (!values.write) return;
  const marked = new RegExp(`(?<=<!-- ${part} -->\n)[^]*?(?=<!-- /${part} -->)`);
  fs.writeFileSync(
    PAGE,
    fs.readFileSync(PAGE, 'utf8').replace(marked, () => `${figures}\n`),
  );
  execFileSync(process.execPath, [path.join(ROOT, 'node_modules/@biomejs/biome/bin/biome'), 'format', '--write', PAGE]);
  if (chart) fs.writeFileSync(path.join(ROOT, 'docs', 'images', `${part}.svg`), chart);
}
