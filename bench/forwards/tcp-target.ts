// The far end of a measured tunnel, in a process of its own. It prints the port of an echo server and of a source,
// which answers a number with that many blocks.
import { Readable } from 'node:stream';
import { echoServer, tcpServer } from '../../test/support/tcp.ts';
import { blocks } from './blocks.ts';

const echo = await echoServer();
const source = await tcpServer((socket) =>
  socket.once('data', (count) => Readable.from(blocks(Number(count)), { objectMode: false }).pipe(socket)),
);
console.log(JSON.stringify({ echo: echo.port, source: source.port }));
