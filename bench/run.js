// npm run bench -- [peers] [forwards] [overheads] [--write]
import useScratchFolder from '../test/support/scratch-folder.js';
import { besidePeers } from './beside-peers.js';
import { forwarding } from './forwarding.js';
import { overheads } from './overheads.js';
import { chosenParts, record } from './record.js';

process.on('exit', useScratchFolder());
for (const [name, part] of chosenParts({ peers: besidePeers, forwards: forwarding, overheads }))
  record(name, await part());
process.exit(0);
