// Stands in for a model, so that a client makes a real tool call without a login.
// It asks for Tabwire's `open_tab` twice, has something happen in between, and then says what came back last.
import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const CALLS = 2;

const isOpenTab = ({ name }) => /tabwire.*open_tab$/.test(name);

async function anthropicEvents({ tools = [], messages }, inputAfter) {
  const results = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result');
  const tool = results.length < CALLS && tools.find(isOpenTab);
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${results.length}`, name: tool.name, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(await inputAfter(results.length)) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: JSON.stringify(results[CALLS - 1]?.content ?? 'The tool was not offered.') },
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

async function geminiEvents({ tools = [], contents }, inputAfter) {
  const results = contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse);
  const tool = results.length < CALLS && tools.flatMap((group) => group.functionDeclarations ?? []).find(isOpenTab);
  const part = tool
    ? { functionCall: { name: tool.name, args: await inputAfter(results.length) } }
    : { text: JSON.stringify(results[CALLS - 1] ?? 'The tool was not offered.') };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
}

/** `inputAfter` gives the tool's input, after so many calls. */
export async function startScriptedModel(inputAfter) {
  const server = http.createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const events = await (body.messages
      ? anthropicEvents(body, inputAfter)
      : body.contents && geminiEvents(body, inputAfter));
    if (!events) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
