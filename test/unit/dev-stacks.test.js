import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { graphqlErrors, graphqlOperations } from '../../extension/background/model/graphql.ts';
import { isLibrary, ProjectPaths } from '../../extension/background/model/project-paths.ts';
import { parseStack } from '../../extension/background/model/stack.ts';
import { followLines } from '../../extension/background/page/sources/follow-lines.ts';
import { gist } from '../../extension/shared/gist.ts';

describe('GraphQL', () => {
  const sent = (body) => graphqlOperations('http://a.test/api', JSON.stringify(body));

  test.each([
    [{ query: 'query Orders($a: In = {b: 1}) @live { id }' }, ['query Orders']],
    [{ query: '# query No\nfragment F on User { a(b: "}") } mutation Pay { pay { ...F } }' }, ['mutation Pay']],
    [{ query: 'query A { a } query B { b }', operationName: 'B' }, ['query B']],
    [{ query: '{ me: viewer { id } }', operationName: null }, ['query { viewer }']],
    [{ operationName: 'Stored', extensions: { persistedQuery: {} } }, ['Stored']],
    [
      [{ query: 'query A { a }' }, { query: 'query B { b }' }],
      ['query A', 'query B'],
    ],
    [{ query: 'green tea' }, []],
    [{ query: 'tea {green}' }, []],
    [{ query: '{"match":1}' }, []],
    [{ query: { match: {} } }, []],
  ])('%j', (body, operations) => expect(sent(body)).toEqual(operations));

  test('in an address, and as a bare document', () => {
    expect(graphqlOperations('http://a.test/g?query=query+Cart%7Bid%7D', undefined)).toEqual(['query Cart']);
    expect(graphqlOperations('http://a.test/search?query=tea', undefined)).toEqual([]);
    expect(graphqlOperations('http://a.test/g', 'mutation Pay { pay }')).toEqual(['mutation Pay']);
  });

  test('errors are counted over a batch, and a field of that name is none', () => {
    const batch = [{ data: {} }, { errors: [{ message: 'no', path: ['a', 0] }, {}] }];
    expect(graphqlErrors(JSON.stringify(batch))).toEqual({ count: 2, message: 'no', path: 'a.0' });
    for (const body of ['{"data":{"errors":[1]}}', '{"errors":[]}', '{"errors":'])
      expect(graphqlErrors(body)).toBeUndefined();
  });

  test('no text makes it throw', () =>
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'{}()"#\\ \n', 'query', 'a') }), (query) =>
        Array.isArray(sent({ query })),
      ),
    ));
});

describe('paths', () => {
  const PAGE = 'http://localhost:3000/';
  const project = new ProjectPaths();
  project.learnFromAddress('about://React/Server/file:///home/a/shop/.next/dev/x.js?1');
  project.learnFromAddress(`${PAGE}src/App.vue?t=1`);

  test.each([
    ['file:///home/a/shop/app/%5Bid%5D/page.tsx', 'app/[id]/page.tsx'],
    [`${PAGE}@fs/home/a/shop/lib/x.ts?t=1`, 'lib/x.ts'],
    ['file:///C:/work/src/App.vue', 'src/App.vue'],
    ['file:///elsewhere/x.ts', '/elsewhere/x.ts'],
    ['webpack://shop/./src/a.js?', 'src/a.js'],
    ['webpack-internal:///(app-pages-browser)/./app/(shop)/a.tsx', 'app/(shop)/a.tsx'],
    ['turbopack:///[project]/lib/a.ts', 'lib/a.ts'],
    ['https://cdn.example/a.js', 'cdn.example/a.js'],
  ])('%s', (address, path) => expect(project.pathOf(address, PAGE)).toBe(path));

  test("a bundle's names for its modules, or a map's for its file, tell where the project lies", () => {
    const [bundled, served] = [new ProjectPaths(), new ProjectPaths()];
    bundled.learnFromBundle(`${PAGE}index.js`, [`${PAGE}home/a/src/a.js`], '"./src/a.js"(module) {');
    expect(bundled.pathOf(`${PAGE}home/a/src/b.js`, PAGE)).toBe('src/b.js');
    served.learnFromAddress(`${PAGE}_nuxt/@fs/home/a/node_modules/vite/env.mjs`);
    served.learnFromAddress(
      `${PAGE}_nuxt/app.vue`,
      `data:application/json;base64,${btoa('{"file":"/home/a/app/app.vue"}')}`,
    );
    served.learnFromAddress(`${PAGE}_nuxt/lib/a.js`);
    expect(served.pathOf(`${PAGE}_nuxt/lib/a.js`, PAGE)).toBe('app/lib/a.js');
  });

  test("the app's frame is kept under many of a library's", () => {
    const deep = `${PAGE}@fs/p/.angular/cache/vite/deps/rxjs.js?v=1`;
    const stack = parseStack(`${`    at next (${deep}:1:1)\n`.repeat(50)}    at buy (${PAGE}main.js:7:1)`);
    expect(stack.find(({ url }) => !isLibrary(url))).toMatchObject({ name: 'buy', line: 6 });
  });
});

describe('lines of a rebuilt bundle', () => {
  const lines = fc.array(fc.oneof(fc.constant('}'), fc.nat(40).map(String)), { maxLength: 40 });

  test('a line is only ever followed to an equal one', () =>
    fc.assert(
      fc.property(lines, lines, lines, (before, inserted, rest) => {
        const after = [...inserted, ...before.slice(2), ...rest];
        return followLines(before, after).every((to, from) => to === undefined || after[to] === before[from]);
      }),
    ));

  test('what an edit has moved is followed, and what it has changed is not', () => {
    const places = followLines([...'ab}Xcd}'], [...'ab}YYYcd}']);
    expect(places).toEqual([0, 1, 2, undefined, 6, 7, 8]);
  });
});

describe('the gist of a message', () => {
  test('keeps a diff at the end, with the line before it', () => {
    const text = `Hydration failed\n${'- Some general advice\n'.repeat(60)}${' '.repeat(30)}<p>\n+     noon\n-     dawn\n...`;
    expect(gist(text, 200)).toMatch(/^Hydration failed\n- Some[\s\S]*\n…\n {2}<p>\n\+ +noon\n- +dawn$/);
  });

  test('stays within its bounds', () => {
    const line = fc.oneof(fc.string({ maxLength: 300 }), fc.constantFrom('+   a', '> 1 | b', '  ^', '    at c'));
    fc.assert(
      fc.property(
        fc.array(line),
        fc.integer({ min: 20, max: 500 }),
        (all, max) => gist(all.join('\n'), max).length <= max,
      ),
    );
  });
});
