import { afterAll, beforeAll, expect, test } from 'vitest';
import { useBrowser } from '../support/fixture.js';
import { freePort } from '../support/site.ts';
import { startViteApp } from '../support/vite-app.ts';
import { until } from '../support/wait.ts';

const t = useBrowser();
let app;

const ROWS = {
  'rows.html': '<div id="root"></div><script type="module" src="/src/rows.tsx"></script>',
  'src/rows.tsx': `import { useState } from 'react';
import { createRoot } from 'react-dom/client';
const Row = ({ n, onMore }) => <button onClick={onMore}>{n}</button>;
function Rows() {
  const [count, setCount] = useState(1);
  return <Row n={count} apiKey="Zk3v9Qw7Lp2Xn8Rt5Yb1" icon={<i />} onMore={() => setCount(count + 1)} />;
}
createRoot(document.getElementById('root')).render(<Rows />);`,
};

/** The dev server's message may still be on its way to the page when the first call comes. */
const firstNews = (tool, args) =>
  until('news', async () => /.*since your last call.*/s.exec(await t.call(tool, args))?.[0]);

beforeAll(async () => {
  app = await startViteApp(await freePort(), { files: ROWS });
  expect(await t.go(app.url)).toContain('Version one');
});
afterAll(() => app?.stop());

test('an exception maps to its line in the .tsx file', async () => {
  expect(await t.call('click', { selector: 'button' })).toMatch(/TypeError: .*'cents'\) at src\/PayButton\.tsx:5/);
});

test('inspect names the components, their files and the CSS file', async () => {
  const reply = await t.call('inspect', { selector: 'button' });
  expect(reply).toMatch(
    /React handlers:\n {2}onClick at src\/PayButton\.tsx:4\nReact components, innermost first:\n {2}PayButton in src\/PayButton\.tsx:7\n {2}App in src\/App\.tsx:4/,
  );
  expect(reply).toMatch(/color: teal from button at src\/app\.css:3/);
});

test('the reply after an edit tells of the hot update and shows the new page', async () => {
  app.edit('src/App.tsx', 'Version one', 'Version two');
  expect(await firstNews('evaluate', { expression: '1' })).toMatch(
    /since your last call:\n {2}a hot update came: "src\/App\.tsx"\nchanges:\n.*heading "Version two"/,
  );
  expect(await t.call('evaluate', { expression: '1' })).not.toContain('hot update');
});

test("a syntax error shows Vite's overlay as text, and mending it is told too", async () => {
  app.edit('src/App.tsx', '</main>', '</mian>');
  expect(await firstNews('snapshot')).toMatch(/build error[\s\S]*page.*:[\s\S]*App\.tsx[\s\S]*mian/);
  app.edit('src/App.tsx', '</mian>', '<p>Mended</p></main>');
  expect(await firstNews('console_logs', { limit: 1 })).toMatch(/hot update came|reloaded/);
  expect(await t.call('snapshot')).toContain('Mended');
});

test('an edit that needs a reload is told as one, with the new page', async () => {
  app.edit('src/main.tsx', '<App />', '<h2>Replaced</h2>');
  expect(await firstNews('evaluate', { expression: '1' })).toMatch(/the page reloaded\npage:\n.*heading "Replaced"/);
});

test("inspect gives a React component's present props and state, masked, and the app's handler", async () => {
  await t.go(`${app.url}rows.html`);
  await t.call('click', { selector: 'button' });
  const reply = await t.call('inspect', { selector: 'button' });
  expect(reply).toContain('onClick at src/rows.tsx:6');
  expect(reply).toMatch(
    /Row in src\/rows\.tsx:3\n +props \{n: 2, apiKey: "\[secret-\d+\]", icon: \[elements\], onMore: \[function/,
  );
  expect(reply).toMatch(/Rows in src\/rows\.tsx:6\n +state \{count: 2\}/);
  expect(reply).not.toContain('listeners');
});

test('inspect names a Vue component, its file and its state', async () => {
  const source = `import { createApp, h } from 'vue'; createApp({ __name: 'Greeting', __file: '/src/Greeting.vue', data: () => ({ word: 'Hi' }), render: () => h('p', 'Hi') }).mount('#root')`;
  await t.go(await t.site.app(source, undefined, 'development'));
  expect(await t.call('inspect', { selector: 'p' })).toContain('Greeting in /src/Greeting.vue\n    state {word: "Hi"}');
});
