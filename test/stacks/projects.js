// The same small app in each framework. `view` is the file of its Tally component, and `lib` the folder of its helpers.
const REACT = { react: '19.3.1', 'react-dom': '19.3.1' };
const HEAD = '<title>Tally</title><link rel="icon" href="data:,">';
const html = (body) => `<!doctype html><html lang="en"><head>${HEAD}</head><body>${body}</body></html>`;

const HELPERS = `// What the buttons do.

export function explode(basket) {
  return basket.owner.name;
}

export function save() {
  return fetch('/api/none', { method: 'PUT' });
}
`;
const CSS = '/* Buttons */\n\nbutton {\n  word-spacing: 3px;\n}\n';

const reactTally = (lib, first = '') => `${first}import { useState } from 'react';
import { explode, save } from '${lib}/helpers.js';

export default function Tally({ unit }) {
  const [count, setCount] = useState(40);
  return (
    <main>
      <h1>First edition</h1>
      <button id="add" onClick={() => setCount(count + 1)}>Count {count} {unit}</button>
      <button id="explode" onClick={() => explode({})}>Explode</button>
      <button id="save" onClick={() => save()}>Save</button>
    </main>
  );
}
`;
const reactEntry = `import { createRoot } from 'react-dom/client';
import Tally from './Tally.jsx';
import './look.css';
createRoot(document.getElementById('root')).render(<Tally unit="pears" />);`;
const helpers = (lib) => ({ [`${lib}/helpers.js`]: HELPERS, [`${lib}/look.css`]: CSS });
const BROKEN_JSX = ['{unit}', '{unit +}'];

const next = (...flags) => ({
  packages: { next: '16.5.3', ...REACT },
  command: (port) => ['next/dist/bin/next', 'dev', ...flags, '-H', '127.0.0.1', '-p', port],
  view: 'parts/Tally.jsx',
  lib: 'parts',
  broken: BROKEN_JSX,
  files: {
    'next.config.js': "export default { allowedDevOrigins: ['127.0.0.1'], experimental: { agentUpgrade: false } };",
    'app/layout.jsx': `import '../parts/look.css';
export const metadata = { icons: 'data:,' };
export default function Layout({ children }) { return <html lang="en"><body>{children}</body></html>; }`,
    'app/page.jsx': `import Tally from '../parts/Tally.jsx';\nexport default function Page() { return <Tally unit="pears" />; }`,
    'parts/Tally.jsx': reactTally('.', "'use client';\n"),
    ...helpers('parts'),
  },
});

const angular = ['common', 'compiler', 'compiler-cli', 'core', 'platform-browser'];
const ANGULAR_BUILD = {
  builder: '@angular/build:application',
  options: { browser: 'src/main.ts', index: 'src/index.html', tsConfig: 'tsconfig.json', styles: ['src/look.css'] },
  configurations: { dev: { optimization: false, sourceMap: true } },
};
const ANGULAR_SERVE = { builder: '@angular/build:dev-server', options: { buildTarget: 'tally:build:dev' } };

export const PROJECTS = {
  next: next(),
  'next-webpack': { ...next('--webpack'), installedAs: 'next' },
  'next-pages': {
    ...next(),
    installedAs: 'next',
    files: {
      'next.config.js': next().files['next.config.js'],
      'pages/_app.jsx': `import Head from 'next/head';
import '../parts/look.css';
export default function App({ Component }) { return <><Head><link rel="icon" href="data:," /></Head><Component /></>; }`,
      'pages/index.jsx': next().files['app/page.jsx'],
      'parts/Tally.jsx': reactTally('.'),
      ...helpers('parts'),
    },
  },
  angular: {
    packages: {
      ...Object.fromEntries(angular.map((name) => [`@angular/${name}`, '22.3.4'])),
      '@angular/build': '22.3.2',
      '@angular/cli': '22.3.2',
      rxjs: '7.8.2',
      tslib: '2.9.1',
      typescript: '6.0.3',
    },
    command: (port) => ['@angular/cli/bin/ng.js', 'serve', '--host', '127.0.0.1', '--port', port],
    view: 'src/tally.html',
    component: 'src/tally.ts',
    lib: 'src',
    broken: ['unit()', 'unit( +'],
    files: {
      'angular.json': JSON.stringify({
        version: 1,
        cli: { analytics: false },
        projects: {
          tally: { projectType: 'application', root: '', architect: { build: ANGULAR_BUILD, serve: ANGULAR_SERVE } },
        },
      }),
      'tsconfig.json': JSON.stringify({
        compilerOptions: { allowJs: true, skipLibCheck: true, target: 'ES2022', module: 'preserve', types: [] },
        include: ['src'],
      }),
      'src/index.html': html('<app-root></app-root>'),
      'src/main.ts': `import { Component } from '@angular/core';
import { bootstrapApplication } from '@angular/platform-browser';
import { Tally } from './tally';
@Component({ selector: 'app-root', imports: [Tally], template: '<app-tally unit="pears" />' })
export class Root {}
bootstrapApplication(Root);`,
      'src/tally.ts': `import { Component, input, signal } from '@angular/core';
import { explode, save } from './helpers.js';

@Component({ selector: 'app-tally', templateUrl: './tally.html' })
export class Tally {
  unit = input('');
  count = signal(40);
  explode = explode;
  save = save;
}`,
      'src/tally.html': `<h1>First edition</h1>
<button id="add" (click)="count.set(count() + 1)">Count {{ count() }} {{ unit() }}</button>
<button id="explode" (click)="explode({})">Explode</button>
<button id="save" (click)="save()">Save</button>`,
      ...helpers('src'),
    },
  },
  sveltekit: {
    packages: { '@sveltejs/kit': '3.7.0', '@sveltejs/vite-plugin-svelte': '7.4.0', svelte: '5.64.0', vite: '8.4.6' },
    command: (port) => ['vite/bin/vite.js', 'dev', '--host', '127.0.0.1', '--port', port],
    view: 'src/lib/Tally.svelte',
    lib: 'src/lib',
    broken: ['{unit}<', '{unit +}<'],
    files: {
      'vite.config.js': "import { sveltekit } from '@sveltejs/kit/vite';\nexport default { plugins: [sveltekit()] };",
      'src/app.html': html('<div>%sveltekit.body%</div>').replace('</head>', '%sveltekit.head%</head>'),
      'src/routes/+page.svelte': `<script>import Tally from '../lib/Tally.svelte'; import '../lib/look.css';</script>\n<Tally unit="pears" />`,
      'src/lib/Tally.svelte': `<script>
  import { explode, save } from './helpers.js';
  let { unit } = $props();
  let count = $state(40);
</script>

<h1>First edition</h1>
<button id="add" onclick={() => count++}>Count {count} {unit}</button>
<button id="explode" onclick={() => explode({})}>Explode</button>
<button id="save" onclick={() => save()}>Save</button>`,
      ...helpers('src/lib'),
    },
  },
  nuxt: {
    packages: { nuxt: '4.7.1' },
    command: (port) => ['nuxt/bin/nuxt.mjs', 'dev', '--no-fork', '--host', '127.0.0.1', '--port', port],
    view: 'app/components/Tally.vue',
    lib: 'app/lib',
    broken: ['{{ unit }}', '{{ unit + }}'],
    files: {
      'nuxt.config.js': 'export default { telemetry: false, devtools: { enabled: false } };',
      'app/app.vue': `<script setup>import './lib/look.css';</script>\n<template><Tally unit="pears" /></template>`,
      'app/components/Tally.vue': `<script setup>
import { explode, save } from '../lib/helpers.js';
defineProps(['unit']);
const count = ref(40);
</script>

<template>
  <h1>First edition</h1>
  <button id="add" @click.prevent="count++">Count {{ count }} {{ unit }}</button>
  <button id="explode" @click="explode({})">Explode</button>
  <button id="save" @click="save()">Save</button>
</template>`,
      'server/api/none.js': 'export default defineEventHandler(() => new Response(null, { status: 404 }));',
      ...helpers('app/lib'),
    },
  },
  astro: {
    packages: { astro: '6.4.8', '@astrojs/react': '5.0.7', ...REACT },
    command: (port) => ['astro/bin/astro.mjs', 'dev', '--host', '127.0.0.1', '--port', port],
    view: 'src/parts/Tally.jsx',
    lib: 'src/parts',
    broken: BROKEN_JSX,
    files: {
      'astro.config.js': "import react from '@astrojs/react';\nexport default { integrations: [react()] };",
      '.astro/settings.json': JSON.stringify({ checkUpdates: { enabled: false } }),
      'src/pages/index.astro': `---\nimport Tally from '../parts/Tally.jsx';\nimport '../parts/look.css';\n---\n${html('<Tally client:load unit="pears" />')}`,
      'src/parts/Tally.jsx': reactTally('.'),
      ...helpers('src/parts'),
    },
  },
  'react-router': {
    packages: {
      '@react-router/dev': '8.5.5',
      '@react-router/node': '8.5.5',
      'react-router': '8.5.5',
      isbot: '5',
      vite: '8.4.6',
      ...REACT,
    },
    command: (port) => ['vite/bin/vite.js', 'dev', '--host', '127.0.0.1', '--port', port],
    view: 'app/Tally.jsx',
    lib: 'app',
    broken: BROKEN_JSX,
    files: {
      'vite.config.js':
        "import { reactRouter } from '@react-router/dev/vite';\nexport default { plugins: [reactRouter()] };",
      'app/routes.js': "export default [{ index: true, file: 'home.jsx' }];",
      'app/root.jsx': `import { Links, Outlet, Scripts } from 'react-router';
import './look.css';
export default function Root() {
  return <html lang="en"><head><link rel="icon" href="data:," /><Links /></head><body><Outlet /><Scripts /></body></html>;
}`,
      'app/home.jsx': `import Tally from './Tally.jsx';\nexport default function Home() { return <Tally unit="pears" />; }`,
      'app/Tally.jsx': reactTally('.'),
      ...helpers('app'),
    },
  },
  rsbuild: {
    packages: { '@rsbuild/core': '2.3.10', '@rsbuild/plugin-react': '2.1.1', ...REACT },
    command: (port) => ['@rsbuild/core/bin/rsbuild.js', 'dev', '--host', '127.0.0.1', '--port', port],
    view: 'src/Tally.jsx',
    lib: 'src',
    broken: BROKEN_JSX,
    files: {
      'rsbuild.config.js':
        "import { pluginReact } from '@rsbuild/plugin-react';\nexport default { plugins: [pluginReact()] };",
      'src/index.jsx': reactEntry,
      'src/Tally.jsx': reactTally('.'),
      ...helpers('src'),
    },
  },
  // With its defaults, which have no source maps, and no framework.
  webpack: {
    packages: { webpack: '5.114.5', 'webpack-dev-server': '5.2.7' },
    command: (port) => ['../serve.js', port],
    view: 'src/tally.js',
    lib: 'src',
    isPlain: true,
    broken: ["'First edition'", "'First edition' +"],
    files: {
      'serve.js': `import webpack from 'webpack';
import DevServer from 'webpack-dev-server';
new DevServer({ host: '127.0.0.1', port: process.argv[2] }, webpack({ mode: 'development' })).start();`,
      'public/index.html': html(
        '<h1></h1><button id="add">Count 40 pears</button><button id="explode">Explode</button><button id="save">Save</button><script src="main.js"></script>',
      ),
      'src/tally.js': "document.querySelector('h1').textContent = 'First edition';\nimport.meta.webpackHot.accept();",
      'src/index.js': `import { explode, save } from './helpers.js';
import './tally.js';
const on = (id, handler) => document.getElementById(id).addEventListener('click', handler);
let count = 40;
on('add', ({ target }) => target.replaceChildren('Count ' + ++count + ' pears'));
on('explode', () => explode({}));
on('save', save);`,
      ...helpers('src'),
    },
  },
};
