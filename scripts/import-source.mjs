import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Loads one of the project's TypeScript modules, which Node 20 cannot do by itself. */
export async function importSource(file) {
  const absWorkingDir = fileURLToPath(new URL('..', import.meta.url));
  const options = { absWorkingDir, entryPoints: [file], bundle: true, platform: 'node', format: 'cjs', write: false };
  const { outputFiles } = await build(options);
  const module = {};
  new Function('module', 'require', outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}
