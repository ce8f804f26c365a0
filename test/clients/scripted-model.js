// Stands in for a model, so that a client makes a real tool call without a login.
// It makes the calls of a script, one a turn, and then says what came back from each.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const offered = (tools, step) => step && tools.find(({ name }) => new RegExp(`tabwire.*${step.tool}$`).test(name));
const account = (results) => (results.length > 0 ? JSON.stringify(results) : 'The tool was not offered.');

async function anthropicEvents({ tools = [], messages }, script) {
  const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
  const tool = offered(tools, script[results.length]);
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${results.length}`, name: tool.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(await script[results.length].input()) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: account(results) },
      ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: 'message_start',
      message: { id: `msg_${messages.length}`, type: 'message', role: 'assistant', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
    { type: 'message_stop' },
  ];
}

async function geminiEvents({ tools = [], contents }, script) {
  const results = contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse);
  const tool = offered(
    tools.flatMap((group) => group.functionDeclarations ?? []),
    script[results.length],
  );
  const part = tool
    ? { functionCall: { name: tool.name, args: await script[results.length].input() } }
    : { text: account(results) };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

/** Codex offers a server's tools inside a namespace. */
async function openAiEvents({ tools = [], input }, script) {
  const results = input.filter(({ type }) => type === 'function_call_output').map(({ output }) => output);
  const step = script[results.length];
  const server = tools.find(({ type, name }) => type === 'namespace' && name.includes('tabwire'));
  const item =
    step && server?.tools.some(({ name }) => name === step.tool)
      ? {
          type: 'function_call',
          call_id: `call_${results.length}`,
          namespace: server.name,
          name: step.tool,
          arguments: JSON.stringify(await step.input()),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: account(results) }] };
  const response = { id: `resp_${results.length}` };
  return [
    { type: 'response.created', response },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response },
  ];
}

/** Each step of `script` has a `tool`, and a function that gives its `input` when its turn has come. */
export async function startScriptedModel(script) {
  const server = http.createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const eventsFor = body.messages ? anthropicEvents : body.contents ? geminiEvents : body.input && openAiEvents;
    const events = await eventsFor?.(body, script);
    if (!events) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
