// Gets a fresh clone ready: packages, the build and a browser. It needs nothing but Node.
import './install-packages.mjs';

const { tsImport } = await import('tsx/esm/api');
await tsImport('./build.ts', import.meta.url);
await tsImport('./get-browser.ts', import.meta.url);
