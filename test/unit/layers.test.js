// The linter holds the worker's imports to its layers. This shows that it does, on a copy of the rules.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, scratch } from '../support/processes.ts';

const WORKER = 'extension/background';
const TOP_DOWN = [
  'features',
  'server',
  'tools',
  'actions',
  'page',
  'access',
  'observe',
  'cdp',
  'browser',
  'secrets',
  'render',
  'model',
];

/** The files that the linter finds fault with. */
function faulted(files) {
  const folder = scratch();
  const config = { ...JSON.parse(fs.readFileSync(path.join(ROOT, 'biome.json'), 'utf8')), vcs: { enabled: false } };
  for (const [name, text] of Object.entries({ ...files, 'biome.json': JSON.stringify(config) })) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  const biome = path.join(ROOT, 'test/node_modules/@biomejs/biome/bin/biome');
  const args = [biome, 'lint', '--reporter=github', '--max-diagnostics=none', 'extension'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  return [...new Set(stdout.match(/(?<=^::error .*file=.*)extension\/[^,]+/gm))].sort();
}

test('every folder of the worker is a layer', () => {
  expect(fs.readdirSync(path.join(ROOT, WORKER)).sort()).toEqual([...TOP_DOWN, 'main.ts'].sort());
});

test('an import that goes up fails, also of a type and from a subfolder, and one that goes down passes', () => {
  const files = {};
  const upward = [];
  for (const [index, from] of TOP_DOWN.entries()) {
    for (const [other, to] of TOP_DOWN.entries()) {
      for (const [folder, up] of Object.entries({ [from]: '..', [`${from}/inner`]: '../..' })) {
        // Nothing is above the features, and their rules have a test of their own.
        if (from === 'features') continue;
        const name = `${WORKER}/${folder}/to-${to}.ts`;
        files[name] = `import type { A } from '${up}/${to}/a.ts';\nexport type B = A;\n`;
        if (other < index) upward.push(name);
      }
    }
  }
  expect(faulted(files)).toEqual(upward.sort());
});

test('a feature imports its own files and the core, but no other feature, and main.ts imports only their list', () => {
  const imports = {
    'features/a/own.ts': './b.ts',
    'features/a/core.ts': '../../server/worker-parts.ts',
    'features/a/inner/own.ts': '../b.ts',
    'features/a/inner/core.ts': '../../../tools/tool.ts',
    'features/index.ts': './a/feature.ts',
  };
  const wrong = {
    'features/a/other.ts': '../b/c.ts',
    'features/a/list.ts': '../index.ts',
    'features/a/roundabout.ts': '../../features/b/c.ts',
    'features/a/inner/other.ts': '../../b/c.ts',
    'main.ts': './features/a/feature.ts',
  };
  const files = Object.entries({ ...imports, ...wrong }).map(([name, path]) => [
    `${WORKER}/${name}`,
    `import type { A } from '${path}';\nexport type B = A;\n`,
  ]);
  const expected = Object.keys(wrong).map((name) => `${WORKER}/${name}`);
  expect(faulted(Object.fromEntries(files))).toEqual(expected.sort());
});

test('a cycle within a layer fails, also through types', () => {
  const importing = (own, other) =>
    `import type { ${other} } from './${other}.ts';\nexport type ${own} = ${other}[];\n`;
  const files = { [`${WORKER}/page/A.ts`]: importing('A', 'B'), [`${WORKER}/page/B.ts`]: importing('B', 'A') };
  expect(faulted(files)).toEqual(Object.keys(files));
});

const PAGE_SCRIPT = 'extension/content/page';
const PAGE_TOP_DOWN = ['edits', 'export', 'audit', 'locate', 'input', 'changes', 'read', 'dom'];

test('the page script has only its entry file outside its folders, and their imports go down', () => {
  expect(fs.readdirSync(path.join(ROOT, PAGE_SCRIPT)).sort()).toEqual([...PAGE_TOP_DOWN, 'main.ts'].sort());
  const files = {};
  const upward = [];
  for (const [index, from] of PAGE_TOP_DOWN.entries()) {
    for (const [other, to] of PAGE_TOP_DOWN.entries()) {
      const name = `${PAGE_SCRIPT}/${from}/to-${to}.ts`;
      files[name] = `import type { A } from '../${to}/a.ts';\nexport type B = A;\n`;
      if (other < index) upward.push(name);
    }
  }
  expect(faulted(files)).toEqual(upward.sort());
});
