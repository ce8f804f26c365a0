// What the manual points at exists.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/processes.ts';

const exists = (file) => fs.existsSync(path.join(ROOT, file));
const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const proseOf = (page) => read(page).replace(/^```.*?^```/gms, '');
const filesIn = (folder) =>
  fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((file) => path.posix.join(folder, file));

const PAGES = ['README.md', 'CHANGELOG.md', ...['docs', 'skills', 'store'].flatMap(filesIn)].filter((file) =>
  file.endsWith('.md'),
);

/** As GitHub makes them from the headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link in the manual leads to a file and a heading that exist', () => {
  const broken = PAGES.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return !exists(target) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page} ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README links to every page of the manual', () => {
  const unlinked = PAGES.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`](${page}`));
  expect(unlinked).toEqual([]);
});

test('every page that the source names exists', () => {
  const sources = ['host/src', 'protocol', 'extension', 'examples']
    .flatMap(filesIn)
    .filter((file) => file.endsWith('.ts'));
  const named = sources.flatMap((file) => read(file).match(/\bdocs\/[\w-]+\.md/g) ?? []);
  expect(named.filter((page) => !exists(page))).toEqual([]);
});

test('every source path in the architecture exists, from the root or from the worker', () => {
  const paths = proseOf('docs/architecture.md').match(/(?<=`)[\w./-]+(?:\/|\.(?:[jt]s|json|md))(?=`)/g);
  expect(paths).toContain('protocol/tools.ts');
  expect(paths.filter((file) => !exists(file) && !exists(`extension/background/${file}`))).toEqual([]);
});
