// Cuts the parts that Tabwire uses out of Playwright's bundle, which exports none of them by itself.
// The build fails if a new version has moved them.
import fs from 'node:fs';
import type { Plugin } from 'esbuild';

export const PLAYWRIGHT_BUNDLE = 'node_modules/playwright-core/lib/coreBundle.js';

/** The bundle's own helper, which runs a source file's top level once. */
const RUN_ONCE = 'var __esm = (file) => () => { const [run] = Object.values(file); file = {}; run?.() };';

/** By the name of its source file, each stretch of the bundle. */
function sourceFiles(bundle: string): Map<string, string> {
  const stretches = bundle.split(/^(?=\/\/ \S+\.\w+$)/m);
  const named = stretches.map((code) => [/^\/\/ packages\/(\S+)\.ts\n/.exec(code)?.[1] ?? '', code] as const);
  // A later stretch of the same name lies inside a string.
  return new Map(named.reverse());
}

function need(files: Map<string, string>, name: string): string {
  const code = files.get(name);
  if (!code) throw new Error(`${name}.ts is no longer in ${PLAYWRIGHT_BUNDLE}.`);
  return code;
}

/** A module that exports the functions of one file, and of those that it needs. */
function withImports(files: Map<string, string>, name: string): string {
  const names = new Set([name]);
  for (const each of names)
    for (const [, imported] of need(files, `isomorphic/${each}`).matchAll(/^ {4}init_(\w+)\(\);$/gm))
      names.add(`${imported}`);
  const code = [...names].map((each) => need(files, `isomorphic/${each}`)).join('\n');
  return `${RUN_ONCE}\n${code.replace(/^function /gm, 'export function ')}\ninit_${name}();`;
}

/** The bundle holds the script that Playwright puts into pages as a string. */
function injectedScript(files: Map<string, string>): string {
  const literal = /^ {4}source\d* = (.*);$/m.exec(need(files, 'playwright-core/src/generated/injectedScriptSource'));
  const code: string = new Function(`return ${literal?.[1]}`)();
  return `const module = {};\n${code}\nexport { InjectedScript };`;
}

/** `playwright:injectedScript`, and `playwright:NAME` for a file of Playwright's that runs anywhere. */
export function playwrightParts(bundlePath: string): Plugin {
  const files = sourceFiles(fs.readFileSync(bundlePath, 'utf8'));
  return {
    name: 'playwright',
    setup(plugin) {
      plugin.onResolve({ filter: /^playwright:/ }, ({ path }) => ({
        path: path.replace('playwright:', ''),
        namespace: 'playwright',
      }));
      plugin.onLoad({ filter: /./, namespace: 'playwright' }, ({ path }) => ({
        contents: path === 'injectedScript' ? injectedScript(files) : withImports(files, path),
      }));
    },
  };
}
