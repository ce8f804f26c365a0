// npm run bench -- [apps] [peers] [interfaces] [forwards] [overheads] [--write] [--verbose]
import useScratchFolder from '../test/support/scratch-folder.ts';
import { besidePeers } from './beside-peers.ts';
import { forwarding } from './forwarding.ts';
import { inRealApps } from './in-real-apps.ts';
import { interfaces } from './interfaces.ts';
import { overheads } from './overheads.ts';
import { chosenParts, record } from './record.ts';

process.on('exit', useScratchFolder());
for (const [name, part] of chosenParts({
  apps: inRealApps,
  peers: besidePeers,
  interfaces,
  forwards: forwarding,
  overheads,
}))
  record(name, await part());
process.exit(0);
