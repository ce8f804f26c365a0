// Keeps clients from giving up on a long call. Many do so after a minute: some only if they hear no progress, others
// regardless.
import type { ServerContext } from '@modelcontextprotocol/server';
import { ignore } from '../../../protocol/async.ts';
import { MCP_WAIT_FOR_MS } from '../../../protocol/limits.ts';
import { parseToolArgs } from '../../../protocol/tool-input.ts';
import type { ToolName } from '../../../protocol/tools.ts';
import type { Reply } from '../../../protocol/wire.ts';

const PROGRESS_MS = 5000;

type RunCall = (args: unknown) => Promise<Reply>;

/** Shortens a long `wait_for` and tells the agent to call again, which loses nothing. */
async function waitInParts(given: unknown, run: RunCall): Promise<Reply> {
  const args = parseToolArgs('wait_for', given);
  if ((args.timeoutMs ?? 0) <= MCP_WAIT_FOR_MS) return run(given);
  const began = performance.now();
  const reply = await run({ ...args, timeoutMs: MCP_WAIT_FOR_MS });
  if (performance.now() - began < MCP_WAIT_FOR_MS) return reply;
  const note = `One call waits ${MCP_WAIT_FOR_MS / 1000} s at most. Call again to wait on.`;
  return { ...reply, text: `${reply.text}\n${note}` };
}

/** Runs a call and sends progress meanwhile, if the client takes any. */
export async function withProgress(
  { _meta, notify }: ServerContext['mcpReq'],
  tool: ToolName,
  args: unknown,
  run: RunCall,
): Promise<Reply> {
  const progressToken = _meta?.progressToken;
  const reply = tool === 'wait_for' ? waitInParts(args, run) : run(args);
  if (progressToken === undefined) return reply;
  let progress = 0;
  const timer = setInterval(() => {
    progress += PROGRESS_MS / 1000;
    const params = { progressToken, progress, message: `${tool} has run for ${progress} s` };
    notify({ method: 'notifications/progress', params }).catch(ignore);
  }, PROGRESS_MS);
  return reply.finally(() => clearInterval(timer));
}
