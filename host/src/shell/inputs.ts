// A tool's inputs as a shell passes them. They stay text here: the tool's declaration says how each is read.

import fs from 'node:fs';
import { messageOf, TabwireError } from '../../../protocol/errors.ts';

const PAIR = /^(\w+)=(.*)$/s;
const ADVICE = 'Give each input as name=value, such as url=:3000.';

function fromJson(word: string): object {
  if (!word.trimStart().startsWith('{')) throw new TabwireError(`${JSON.stringify(word)} is not an input. ${ADVICE}`);
  try {
    return JSON.parse(word);
  } catch (error) {
    throw new TabwireError(`${messageOf(error)}. The shell may have taken its quotes away. ${ADVICE}`);
  }
}

/** Each word is `name=value` or a JSON object. A name that is repeated makes a list. */
export function inputsOf(words: string[]): Record<string, unknown> {
  const inputs = new Map<string, unknown>();
  for (const word of words) {
    const [, name, value] = PAIR.exec(word) ?? [];
    for (const [key, given] of name ? [[name, value] as const] : Object.entries(fromJson(word)))
      inputs.set(key, inputs.has(key) ? [inputs.get(key), given].flat() : given);
  }
  return Object.fromEntries(inputs);
}

// A script is awkward to quote in a shell, so `code=@FILE` reads it from a file and `code=-` from standard input.
// No JavaScript begins like either.
function withCodeRead(word: string): string {
  if (word === 'code=-') return `code=${fs.readFileSync(0, 'utf8')}`;
  return word.startsWith('code=@') ? `code=${fs.readFileSync(word.slice('code=@'.length), 'utf8')}` : word;
}

/** Puts the code into the arguments, since standard input can be read only once. */
export function readCode(): void {
  try {
    process.argv = process.argv.map(withCodeRead);
  } catch (error) {
    fs.writeSync(2, `tabwire: the code cannot be read (${(error as Error).message}).\n`);
    process.exit(1);
  }
}
