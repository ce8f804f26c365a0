// The process that the browser starts. It lives exactly as long as the native port.

import { splitMessage } from '../../../protocol/chunks.ts';
import { BUILD } from '../../../protocol/release.ts';
import { keepHeapSmall } from '../heap.ts';
import { encodeMessage, readMessages } from '../net/length-prefixed.ts';
import { log } from '../state/log.ts';
import { Bridge } from './bridge.ts';

/** Time for running calls to be told that they were cut off. */
const EXIT_DELAY_MS = 20;

export function runNativeHost(): void {
  keepHeapSmall();
  log(`started: Tabwire ${BUILD}, Node ${process.version}, ${process.platform}`);
  const bridge = new Bridge((message) => {
    for (const json of splitMessage(message)) process.stdout.write(encodeMessage(json));
  });
  const stop = (reason: string, code: number) => {
    log(`stopping: ${reason}`);
    bridge.close();
    setTimeout(() => process.exit(code), EXIT_DELAY_MS);
  };
  readMessages(process.stdin, (message) => bridge.extension.receive(message));
  // The browser sends no signal when it quits, and would leave this process holding the port.
  process.stdin.on('end', () => stop('the browser closed the port', 0));
  process.stdin.on('error', (error) => stop(`unreadable message (${error.name})`, 1));
  process.stdout.on('error', () => stop('the browser is gone', 0));
  process.on('SIGTERM', () => stop('SIGTERM', 0));
  // The message is left out because it may quote a request.
  process.on('uncaughtException', (error) => stop(`${error.name} ${error.stack?.match(/^ +at .*/gm)?.join('')}`, 1));
}
