// `tabwire forward`: runs the agent's end of a port forward.
import { urlHost } from '../../../protocol/address.ts';
import { TabwireError } from '../../../protocol/errors.ts';
import { parseCapability, startAgentEnd } from '../forward/agent-end.ts';
import { interrupted } from '../processes.ts';
import { MAX_SECRET_BYTES, readPrivateFile } from '../state/files.ts';

/** Does not wait for the input to end, since an agent may keep it open. */
async function readStdin(): Promise<string> {
  let text = '';
  for await (const part of process.stdin.setEncoding('utf8')) {
    text += part;
    if (text.includes('}') || text.length > MAX_SECRET_BYTES) break;
  }
  return text.trim();
}

function readFile(file: string): string {
  if (/^\s*\{/.test(file))
    throw new TabwireError(
      'A capability is never taken as an argument, where other users can see it. Make a new one, and give it with --stdin.',
    );
  if (process.platform === 'win32')
    throw new TabwireError('On Windows a file cannot be shown to be private. Give the capability with --stdin.');
  return readPrivateFile(file);
}

export async function forward(file: string | undefined): Promise<void> {
  const capability = parseCapability(file === undefined ? await readStdin() : readFile(file));
  const { targetHost, targetPort, browserPort } = capability;
  console.log(`The target is ${urlHost(targetHost)}:${targetPort} on this machine.`);
  const { ended, stop } = await startAgentEnd(capability);
  console.log(`The browser now reaches it at its own port ${browserPort}. Keep this running.`);
  void interrupted().then(stop);
  const { reason, failed } = await ended;
  if (failed) throw new TabwireError(`The forward has ended: ${reason}. Make a new one with create_forward.`);
  console.log(`The forward has ended: ${reason}.`);
}
