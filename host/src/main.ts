// The `tabwire` command. Agents run `tabwire call` once for each action, so a plain one goes ahead without
// the rest of the command line, which is a bundle of its own and takes longer to load than Node to start.
import { readCode } from './shell/inputs.ts';
import { quickCall } from './shell/quick-call.ts';

async function main(command: string | undefined): Promise<void> {
  if (command === 'call') readCode();
  if (command !== 'call' || !(await quickCall(process.argv.slice(3)))) await import('./cli.ts');
}

void main(process.argv[2]);
