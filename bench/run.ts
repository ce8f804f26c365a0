// npm run bench -- [PART…] [--write] [--verbose] [--only COLUMN]
import { figure, timed } from '../test/support/measure.ts';
import useScratchFolder from '../test/support/scratch-folder.ts';
import { inRealApps } from './apps/in-real-apps.ts';
import { forwarding } from './forwards/forwarding.ts';
import { overheads } from './overheads.ts';
import { besidePeers } from './peers/beside-peers.ts';
import { chosenParts, record } from './record.ts';
import { everyTool } from './tools/every-tool.ts';
import { features } from './tools/features.ts';

const PARTS = { apps: inRealApps, features, peers: besidePeers, tools: everyTool, forwards: forwarding, overheads };

process.on('exit', useScratchFolder());
let exitCode = 0;
for (const [name, part] of chosenParts(PARTS)) {
  try {
    const { ms, result } = await timed(part);
    record(`bench -- ${name}`, result);
    console.error(`\n${name} took ${figure(ms / 1000)} s`);
  } catch (error) {
    // The other parts' figures are still worth having.
    console.error(`\n${name} failed:`, error);
    exitCode = 1;
  }
}
process.exit(exitCode);
