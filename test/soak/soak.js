// npm run soak -- [calls] [scaling] [limits] [flood] [idle] [--write]
// Each part gets a browser of its own, and gives findings as [what, figures, whether it holds].
import { chosenParts, record } from '../../bench/record.ts';
import { launch } from '../support/browser.ts';
import { table } from '../support/measure.ts';
import useScratchFolder from '../support/scratch-folder.ts';
import { startSite } from '../support/site.ts';
import { flood } from './flood.js';
import { idle } from './idle.js';
import { limits } from './limits.js';
import { mixedCalls } from './mixed-calls.js';
import { scaling } from './scaling.js';

process.on('exit', useScratchFolder());
const site = await startSite();
const findings = [];
for (const [, part] of chosenParts({ calls: mixedCalls, scaling, limits, flood, idle })) {
  const browser = await launch();
  findings.push(...(await part(browser, site).finally(browser.stop)));
}
const rows = findings.map(([what, found, holds]) => [what, holds ? found : `${found} **fails**`]);
record('soak', { text: table([['', 'Found'], ...rows]) });
process.exit(findings.every(([, , holds]) => holds) ? 0 : 1);
