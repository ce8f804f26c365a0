import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type RequestId,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { jsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/types.js';
import { messageOf } from '../../../protocol/errors.ts';
import { VERSION } from '../../../protocol/identity.ts';
import { inputJsonSchema } from '../../../protocol/tool-input.ts';
import { INSTRUCTIONS, isToolName, TOOL_NAMES, type ToolName, tools } from '../../../protocol/tools.ts';
import type { Reply } from '../../../protocol/wire.ts';
import { MAX_NAME_CHARS } from '../agents.ts';

export type CallTool = (tool: ToolName, args: unknown, signal: AbortSignal, id: RequestId) => Promise<Reply>;

let toolList: Tool[] | undefined;

function listTools(): Tool[] {
  toolList ??= TOOL_NAMES.map((name) => ({
    name,
    description: tools[name].description,
    inputSchema: inputJsonSchema(name),
    ...(tools[name].isReadOnly && { annotations: { readOnlyHint: true } }),
  }));
  return toolList;
}

/** The SDK would build a schema compiler for every session, only to check elicitations, which Tabwire never makes. */
const noElicitation: jsonSchemaValidator = {
  getValidator() {
    throw new Error('Tabwire does not elicit input.');
  },
};

/** Field by field, since a reply's `data` is not for clients. */
function toResult({ text, images = [], isError }: Reply): CallToolResult {
  const pictures = images.map((data) => ({ type: 'image' as const, mimeType: 'image/png', data }));
  return { content: [{ type: 'text', text }, ...pictures], ...(isError && { isError }) };
}

/** The MCP server for one agent. It lists the tools by itself and passes calls on. */
export function createMcpServer(call: CallTool): Server {
  const server = new Server(
    { name: 'tabwire', version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS, jsonSchemaValidator: noElicitation },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools() }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, requestId }) => {
    if (!isToolName(params.name)) {
      throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}". List the tools for their names.`);
    }
    try {
      return toResult(await call(params.name, params.arguments, signal, requestId));
    } catch (error) {
      return toResult({ text: messageOf(error), isError: true });
    }
  });
  return server;
}

export function clientName(server: Server): string {
  return server.getClientVersion()?.name.slice(0, MAX_NAME_CHARS) || 'agent';
}
