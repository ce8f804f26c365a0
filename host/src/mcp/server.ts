// The MCP server that both transports use: the tool list, and the way from a tool call to its result.
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type InputRequiredResult,
  type jsonSchemaValidator,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import * as z from 'zod';
import { messageOf } from '../../../protocol/errors.ts';
import { VERSION } from '../../../protocol/release.ts';
import { inputJsonSchema } from '../../../protocol/tool-input.ts';
import { INSTRUCTIONS, isToolName, TOOL_NAMES, type ToolName, tools } from '../../../protocol/tools.ts';
import { pictureFormat, type Reply } from '../../../protocol/wire.ts';
import { MAX_NAME_CHARS } from '../agents.ts';
import { withProgress } from './progress.ts';

export type McpRequest = ServerContext['mcpReq'];

export interface McpHandlers {
  call(tool: ToolName, args: unknown, request: McpRequest): Promise<Reply>;
  /** Runs before each call, and may ask the client for something instead. */
  prepare?(request: McpRequest): InputRequiredResult | undefined;
  listed?(request: McpRequest): void;
}

/** What a client says of itself. */
export interface ClientInfo {
  name: string;
  hasRoots: boolean;
}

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
  const pictures = images.map((data) => ({ type: 'image' as const, mimeType: `image/${pictureFormat(data)}`, data }));
  return { content: [{ type: 'text', text }, ...pictures], ...(isError && { isError }) };
}

/** The MCP server for one agent. It lists the tools by itself and passes calls on. */
export function createMcpServer({ call, prepare, listed }: McpHandlers): Server {
  const server = new Server(
    { name: 'tabwire', version: VERSION },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS, jsonSchemaValidator: noElicitation },
  );
  server.setRequestHandler('tools/list', (_, { mcpReq }) => {
    listed?.(mcpReq);
    return { tools: listTools() };
  });
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: given } }, { mcpReq }) => {
    if (!isToolName(name)) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `There is no tool "${name}". List the tools for their names.`,
      );
    }
    try {
      return prepare?.(mcpReq) ?? toResult(await withProgress(mcpReq, name, given, (args) => call(name, args, mcpReq)));
    } catch (error) {
      return toResult({ text: messageOf(error), isError: true });
    }
  });
  return server;
}

const introductionSchema = z
  .object({
    clientInfo: z.object({ name: z.string() }).optional(),
    capabilities: z.object({ roots: z.unknown().optional() }).optional(),
  })
  .catch({});

/** From the parameters of `initialize`. */
export function parseClientInfo(introduction: unknown): ClientInfo {
  const { clientInfo, capabilities } = introductionSchema.parse(introduction);
  return { name: clientInfo?.name.slice(0, MAX_NAME_CHARS) || 'agent', hasRoots: !!capabilities?.roots };
}

/** From 2026-07-28 on there is no `initialize`, and each request carries this instead. */
export function clientInfoOf(server: Server, request?: McpRequest): ClientInfo {
  const envelope: Record<string, unknown> = request?.envelope ?? {};
  return parseClientInfo({
    clientInfo: envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion(),
    capabilities: envelope[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities(),
  });
}
