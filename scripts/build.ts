// Builds dist/host and dist/extension (ready to sideload).
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { RECORDER_SCRIPT_URL } from '../extension/shared/recorder-notes.ts';
import extensionManifest from '../manifests/extension.json' with { type: 'json' };
import project from '../package.json' with { type: 'json' };
import { writeNotices } from './notices.ts';
import { PLAYWRIGHT_BUNDLE, playwrightParts } from './playwright-parts.ts';
import { stampBuild } from './stamp-build.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const at = (...parts: string[]) => path.join(root, ...parts);
const out = at('dist', 'extension');
const inputs = new Set([PLAYWRIGHT_BUNDLE]);
const playwright = playwrightParts(at(PLAYWRIGHT_BUNDLE));

/** Gives the code, unless it is written to a file. */
async function bundle(options: BuildOptions): Promise<string | undefined> {
  const result = await build({ absWorkingDir: root, bundle: true, logLevel: 'warning', ...options, metafile: true });
  for (const input of Object.keys(result.metafile.inputs)) inputs.add(input);
  return result.outputFiles?.[0]?.text;
}

const forChrome: BuildOptions = { target: 'chrome140', format: 'iife', minify: true, legalComments: 'none' };

/** Marks a script as library code, so that DevTools shows the page's own call site rather than our wrapper. */
function ignoreListed(name: string, code: string): string {
  const mappings = code.split('\n').map(() => 'AAAA');
  const map = {
    version: 3,
    sources: [name],
    sourcesContent: [''],
    names: [],
    mappings: mappings.join(';'),
    ignoreList: [0],
  };
  return `${code}//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}\n`;
}

const KEPT_GLOBALS = `Array,CSSAnimation,CSSTransition,CustomEvent,Date,Document,Element,Error,Event,JSON,KeyframeEffect,Map,\
Math,MessageEvent,NodeFilter,Number,Object,Promise,Proxy,Reflect,Set,String,Symbol,URL,WeakMap,WeakRef,WeakSet`;

/**
 * For a script that stays in a page's own world: it keeps the globals as they were when it came, since a page may
 * replace them or make them throw. Where that has happened already, it stays out.
 */
function keepingGlobals(code: string): string {
  return `(()=>{try{var{${KEPT_GLOBALS}}=globalThis}catch{return}${code}})()`;
}

/** `import code from './x.ts?source'` gives x's bundle as a string. Its default export is the script's value. */
const sourceImports: Plugin = {
  name: 'source',
  setup(plugin) {
    plugin.onResolve({ filter: /\?source$/ }, (args) => ({
      path: path.relative(root, path.join(args.resolveDir, args.path.replace('?source', ''))),
      namespace: 'source',
    }));
    plugin.onLoad({ filter: /./, namespace: 'source' }, async (args) => {
      const bundled = await bundle({
        ...forChrome,
        entryPoints: [args.path],
        write: false,
        globalName: 'made',
        plugins: [playwright],
      });
      const base = path.basename(args.path, '.ts');
      const name = `tabwire-${base === 'main' ? path.basename(path.dirname(args.path)) : base}.js`;
      const body = `${bundled};return made?.default`;
      const code = `${name === 'tabwire-tracker.js' ? keepingGlobals(body) : `(()=>{${body}})()`}\n//# sourceURL=${name}\n`;
      return { contents: ignoreListed(name, code), loader: 'text' };
    });
  },
};

async function buildExtension(): Promise<void> {
  const entryPoints = {
    background: 'extension/background/main.ts',
    options: 'extension/options/main.ts',
    popup: 'extension/popup/main.ts',
    unblock: 'extension/content/unblock.ts',
    'document-port': 'extension/content/document-port.ts',
    picker: 'extension/content/picker.ts',
    'recorder-page': 'extension/content/recorder/page-world.ts',
    'recorder-relay': 'extension/content/recorder/extension-world.ts',
  };
  await bundle({ ...forChrome, entryPoints, outdir: out, plugins: [sourceImports, playwright] });
  const recorder = path.join(out, 'recorder-page.js');
  // Under its own address Chrome would take each message for the extension's, and copy all of it to the browser again.
  const renamed = `${keepingGlobals(fs.readFileSync(recorder, 'utf8'))}\n//# sourceURL=${RECORDER_SCRIPT_URL}\n`;
  fs.writeFileSync(recorder, ignoreListed(RECORDER_SCRIPT_URL, renamed));
  for (const page of ['options', 'popup']) {
    fs.copyFileSync(at('extension', page, 'index.html'), path.join(out, `${page}.html`));
  }
  fs.cpSync(at('extension', 'icons'), path.join(out, 'icons'), { recursive: true });
  // Unchanged and in a file of its own, as its licence asks.
  fs.copyFileSync(fileURLToPath(import.meta.resolve('axe-core/axe.min.js')), path.join(out, 'axe.js'));
  inputs.add('node_modules/axe-core/axe.min.js');
  const manifest = { ...extensionManifest, version: project.version };
  fs.writeFileSync(path.join(out, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** Keeps the bulk of the command line out of the file that Node starts with. */
const cliApart: Plugin = {
  name: 'cli',
  setup: (plugin) => plugin.onResolve({ filter: /^\.\/cli\.ts$/ }, () => ({ path: './cli.cjs', external: true })),
};

async function buildHost(): Promise<void> {
  const outfile = at(project.bin.tabwire);
  const forNode: BuildOptions = {
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minify: true,
    legalComments: 'none',
    mainFields: ['module', 'main'],
    external: ['bufferutil', 'utf-8-validate'],
    // `import()` would start Node's loader for ES modules.
    supported: { 'dynamic-import': false },
  };
  const banner = { js: '#!/usr/bin/env node' };
  await bundle({ ...forNode, entryPoints: ['host/src/cli.ts'], outfile: path.join(outfile, '..', 'cli.cjs') });
  await bundle({
    ...forNode,
    entryPoints: ['host/src/script/thread.ts'],
    outfile: path.join(outfile, '..', 'script-thread.cjs'),
    loader: { '.wasm': 'binary' },
    plugins: [sourceImports],
  });
  await bundle({ ...forNode, entryPoints: ['host/src/main.ts'], outfile, banner, plugins: [cliApart] });
  fs.chmodSync(outfile, 0o755);
}

fs.rmSync(at('dist'), { recursive: true, force: true });
await Promise.all([buildExtension(), buildHost()]);
writeNotices(root, inputs, path.join(out, 'NOTICES.txt'));
stampBuild(at('dist'));
