// A script is awkward to quote in a shell, so `code=@FILE` reads it from a file and `code=-` from standard input.
// No JavaScript begins like either.
import fs from 'node:fs';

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
