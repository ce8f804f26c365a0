// The `tabwire` command. Agents run `tabwire call` once for each action, so a plain one goes ahead without
// the rest of the command line, which is a bundle of its own and takes longer to load than Node to start.
import { quickCall } from './shell/quick-call.ts';

async function main([command, ...words]: string[]): Promise<void> {
  if (command !== 'call' || !(await quickCall(words))) await import('./cli.ts');
}

void main(process.argv.slice(2));
