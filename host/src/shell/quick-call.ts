// The fast way of `tabwire call`, which loads no library. It handles only a call that goes as usual. In any other case
// it does nothing, and the full command starts over and explains the error.
import fs from 'node:fs';
import net from 'node:net';
import { BUILD } from '../../../protocol/release.ts';
import type { MethodResult } from '../../../protocol/rpc.ts';
import { CONNECTION_BROKE } from '../agents.ts';
import type { controlMethods } from '../control/methods.ts';
import type { RunningHost } from '../control/running-hosts.ts';
import { encodeMessage, readMessages } from '../net/length-prefixed.ts';
import { listHome } from '../state/home.ts';
import { currentLocation } from '../workspace/location.ts';
import { inputsOf } from './inputs.ts';

export type ShellOutput = MethodResult<typeof controlMethods, 'shellCall'>;

/** Exits only once all of the output has been written, which a pipe may delay. */
export function printAndExit({ output, isError }: ShellOutput): void {
  if (isError) process.stderr.write(`tabwire: ${output}\n`, () => process.exit(1));
  else process.stdout.write(`${output}\n`, () => process.exit(0));
}

const HELLO_MS = 1000;

interface HostAnswer {
  type: string;
  body?: ShellOutput & { build?: string };
}

function earliestHost(): RunningHost | undefined {
  const notes = listHome('hosts', '.json').map((file): RunningHost => JSON.parse(fs.readFileSync(file, 'utf8')));
  return notes.sort((a, b) => a.startedAt - b.startedAt)[0];
}

/** Undefined if nothing was done. */
function exchange({ socket: address, secret }: RunningHost, call: object): Promise<ShellOutput | undefined> {
  const socket = net.connect(address).on('error', () => {});
  const ask = (id: number, method: string, body: object) =>
    socket.write(encodeMessage(JSON.stringify({ type: 'request', id, method, body })));
  const silence = setTimeout(() => socket.destroy(), HELLO_MS);
  let isSent = false;
  ask(1, 'hello', { secret });
  return new Promise((resolve) => {
    socket.once('close', () => resolve(isSent ? { output: CONNECTION_BROKE, isError: true } : undefined));
    readMessages(socket, (message) => {
      const { type, body } = message as HostAnswer;
      clearTimeout(silence);
      if (type === 'result' && isSent) return resolve(body);
      isSent = type === 'result' && body?.build === BUILD;
      if (isSent) ask(2, 'shellCall', call);
      else socket.destroy();
    });
  });
}

function attempt([tool, ...inputs]: string[]): Promise<ShellOutput | undefined> | undefined {
  try {
    const host = tool && !tool.startsWith('-') ? earliestHost() : undefined;
    return host && exchange(host, { location: currentLocation(), tool, args: inputsOf(inputs) });
  } catch {
    return undefined;
  }
}

/** False if nothing was done. */
export async function quickCall(words: string[]): Promise<boolean> {
  const outcome = await attempt(words);
  if (outcome) printAndExit(outcome);
  return !!outcome;
}
