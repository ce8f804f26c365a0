// A page function crosses the debugger as its source text. If it uses an import, a constant of its file or a helper of
// the bundler's, the compiler is content, and it fails only in the page.
import { fileURLToPath } from 'node:url';
import { parse } from 'acorn';
import { ancestor, full } from 'acorn-walk';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { bundled, expression } from '../../extension/background/cdp/page-functions.ts';

const isFunction = (node) => /Function(?:Expression|Declaration)$/.test(node?.type);

/** The worker's own code as the build bundles it, but with its names kept. */
async function workerCode() {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../../extension/background/main.ts', import.meta.url))],
    bundle: true,
    write: false,
    format: 'esm',
    target: 'chrome140',
    minifySyntax: true,
    packages: 'external',
    external: ['*?source'],
  });
  return outputFiles[0].text;
}

function namesIn(root, wanted) {
  const names = new Set();
  full(root, (node, _, type) => {
    if (wanted === 'used' && type === 'Identifier') names.add(node.name);
    if (wanted === 'used' && node.type === 'AssignmentExpression' && node.left.name) names.add(node.left.name);
    if (wanted === 'declared' && node.type.startsWith('Import') && node.local) names.add(node.local.name);
    if (wanted === 'declared' && type === 'VariablePattern') names.add(node.name);
  });
  return names;
}

/** For each page function in the code, the names that it takes from the code around it. */
function captures(code) {
  const program = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  const declared = namesIn(program, 'declared');
  const definitions = [];
  const passed = [];
  ancestor(program, {
    FunctionDeclaration: (node, around) => definitions.push({ name: node.id.name, value: node, scope: around.at(-2) }),
    VariableDeclarator: ({ id, init }, around) =>
      definitions.push({ name: id.name, value: init, scope: around.at(-3) }),
    CallExpression({ callee, arguments: args }) {
      if (/^expression\d*$/.test(callee.name)) passed.push(args[0]);
      if (/^callOn\d*$/.test(callee.name)) passed.push(args[1]);
      if (callee.property?.name === 'executeScript')
        passed.push(...args[0].properties.flatMap(({ key, value }) => (key?.name === 'func' ? value : [])));
    },
  });
  const definitionOf = ({ name, start }) =>
    definitions.findLast((each) => each.name === name && each.scope.start <= start && start < each.scope.end)?.value;
  return passed
    .map((node) => (node.type === 'Identifier' ? definitionOf(node) : node))
    .filter(isFunction)
    .map((node) => {
      const own = namesIn(node, 'declared');
      const names = [...namesIn(node, 'used')].filter((name) => declared.has(name) && !own.has(name));
      return { function: code.slice(node.start, node.start + 60), names };
    });
}

test("the worker's page functions use nothing but their parameters and the page's globals", async () => {
  const found = captures(await workerCode());
  expect(found.length).toBeGreaterThan(30);
  expect(found.filter(({ names }) => names.length > 0)).toEqual([]);
});

test('one that uses an import, a constant or a variable around it is found', () => {
  const code = `import { clip } from 'text'; const MAX = 3;
    function first() { return clip(document.title, MAX) }
    export function run(id) { callOn({}, first, []); expression(() => window[id]); expression((key) => window[key], id) }`;
  expect(captures(code).map(({ names }) => names)).toEqual([['clip', 'MAX'], ['id'], []]);
});

test('arguments reach a page function as they were given, and text stays text', () => {
  const args = ['"); throw 1; // \u2028', undefined, null, { list: [1] }];
  const call = expression((twice, ...given) => [twice(2), ...given], bundled('(n) => n * 2 // comment\n'), ...args);
  expect(new Function(`return ${call}`)()).toEqual([4, ...args]);
});
