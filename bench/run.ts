// npm run bench -- [peers] [forwards] [overheads] [--write]
import useScratchFolder from '../test/support/scratch-folder.ts';
import { besidePeers } from './beside-peers.ts';
import { forwarding } from './forwarding.ts';
import { overheads } from './overheads.ts';
import { chosenParts, record } from './record.ts';

process.on('exit', useScratchFolder());
for (const [name, part] of chosenParts({ peers: besidePeers, forwards: forwarding, overheads }))
  record(name, await part());
process.exit(0);
