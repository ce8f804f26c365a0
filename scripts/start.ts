// Serves the example shop and opens it in a separate browser that lets agents in.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { startShop } from '../examples/shop/server.ts';

const shop = await startShop(4310).catch(() => startShop(0));
console.log(`The example shop is at ${shop.url}`);
const cli = fileURLToPath(new URL('../dist/host/tabwire.cjs', import.meta.url));
const launch = spawn(process.execPath, [cli, 'launch', shop.url, ...process.argv.slice(2)], { stdio: 'inherit' });
// On Windows Ctrl+C reaches both processes, and a kill would give the other no time to tidy up.
for (const signal of ['SIGINT', 'SIGTERM'] as const)
  process.on(signal, () => process.platform === 'win32' || launch.kill(signal));
launch.on('exit', (code) => process.exit(code ?? 1));
