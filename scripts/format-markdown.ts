import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** As the linter wants a page of the manual, with its tables aligned. */
export function formatMarkdown(input: string): string {
  const args = ['test/node_modules/@biomejs/biome/bin/biome', 'format', '--stdin-file-path=docs/page.md'];
  return execFileSync(process.execPath, args, { cwd: ROOT, input, encoding: 'utf8' });
}
