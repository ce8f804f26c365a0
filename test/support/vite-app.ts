import fs from 'node:fs';
import path from 'node:path';
import { scratch, start, TESTS } from './processes.ts';

const FILES = {
  'index.html':
    '<!doctype html><title>App</title><link rel="icon" href="data:,"><div id="root"></div><script type="module" src="/src/main.tsx"></script>',
  'vite.config.mjs': `import react from '@vitejs/plugin-react';\nexport default { plugins: [react()], cacheDir: '.cache' };`,
  'src/main.tsx': `import { createRoot } from 'react-dom/client';\nimport { App } from './App';\nimport './app.css';\ncreateRoot(document.getElementById('root')!).render(<App />);\n`,
  'src/app.css': 'h1 { margin: 0 }\n\nbutton { color: teal }\n',
  'src/App.tsx': `import { PayButton } from './PayButton';\n\nexport function App() {\n  return <main><h1>Version one</h1><PayButton /></main>;\n}\n`,
  'src/PayButton.tsx': `interface Order { total?: { cents: number } }

export function PayButton({ order = {} }: { order?: Order }) {
  const pay = () => {
    return order.total!.cents;
  };
  return <button onClick={pay}>Pay</button>;
}
`,
};

/** A React app under a real Vite dev server. `prefix` is a command to run it under, such as a network namespace. */
export async function startViteApp(
  port: number,
  { prefix = [], files = {} }: { prefix?: string[]; files?: Record<string, string> } = {},
) {
  const folder = scratch('app');
  fs.mkdirSync(path.join(folder, 'src'));
  for (const [name, text] of Object.entries({ ...FILES, ...files })) fs.writeFileSync(path.join(folder, name), text);
  fs.symlinkSync(path.join(TESTS, 'node_modules'), path.join(folder, 'node_modules'), 'junction');
  const [program = '', ...args] = [
    ...prefix,
    process.execPath,
    path.join(TESTS, 'node_modules/vite/bin/vite.js'),
    '--host',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--strictPort',
  ];
  const server = start(program, args, { cwd: folder, env: { PATH: process.env.PATH, NO_COLOR: '1' } });
  await server.printed(/ready in/);
  return {
    folder,
    url: `http://127.0.0.1:${port}/`,
    stop: server.stop,
    edit(name: string, from: string | RegExp, to: string) {
      const file = path.join(folder, name);
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
    },
  };
}
