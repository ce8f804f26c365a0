// Stands here for a program under Wine: `node relay.js PORT REQUEST`. See inside.cjs.
import net from 'node:net';

const [port, request] = process.argv.slice(2);
const socket = net.connect(Number(port), '127.0.0.1');
socket.write(request);
// A line break says that the request has been read.
socket.once('data', (bytes) => {
  process.stdout.write(bytes.subarray(1));
  process.stdin.pipe(socket).pipe(process.stdout);
});
socket.on('error', () => {}).on('close', () => process.stdout.write('', () => process.exit()));
