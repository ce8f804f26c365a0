import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { type CallTool, clientName, createMcpServer } from './server.ts';

/** Serves one client until it closes its end. `ready` hears its name; it may come after a first call. */
export async function serveStdio(call: CallTool, ready: (name: string) => void): Promise<void> {
  const server = createMcpServer(call);
  server.oninitialized = () => ready(clientName(server));
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => {
    process.stdin.once('end', resolve).once('error', resolve);
    process.stdout.on('error', resolve);
  });
}
