// npm run soak -- [PART…] [--write]
// Each part gets a browser of its own, and gives findings as [what, figures, whether it holds].
import { chosenParts, record } from '../../bench/record.ts';
import { launch } from '../support/browser.ts';
import { figure, table, timed } from '../support/measure.ts';
import useScratchFolder from '../support/scratch-folder.ts';
import { startSite } from '../support/site.ts';
import { flood } from './flood.js';
import { idle } from './idle.js';
import { limits } from './limits.js';
import { mixedCalls } from './mixed-calls.js';
import { scaling } from './scaling.js';
import { scriptLimits } from './script-limits.js';

const PARTS = { calls: mixedCalls, scaling, limits, scripts: scriptLimits, flood, idle };

/** Gives whether all its findings hold. */
async function run([name, part]) {
  const [browser, site] = [await launch(), await startSite()];
  try {
    const { ms, result: findings } = await timed(() => part(browser, site));
    const rows = findings.map(([what, found, holds]) => [what, holds ? found : `${found} **fails**`]);
    record(`soak -- ${name}`, { [`soak-${name}`]: table([['', 'Found'], ...rows]) });
    console.error(`\n${name} took ${figure(ms / 1000)} s`);
    return findings.every(([, , holds]) => holds);
  } catch (error) {
    console.error(`\n${name} failed:`, error);
    return false;
  } finally {
    site.close();
    await browser.stop();
  }
}

process.on('exit', useScratchFolder());
const chosen = chosenParts(PARTS);
// It only waits, and counts the time of its own processes, so it runs beside the others.
const results = chosen.filter(([, part]) => part === idle).map(run);
for (const each of chosen) if (each[1] !== idle) results.push(await run(each));
process.exit((await Promise.all(results)).every(Boolean) ? 0 : 1);
