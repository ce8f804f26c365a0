// Runs under Wine, and starts programs there for the tests. Node for Windows cannot use a Unix pipe, so each
// program's input and output go through a loopback connection, whose first line says what to start.
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');

const KEY = 'HKCU\\Software\\Google\\Chrome\\NativeMessagingHosts\\dev.tabwire.host';

function registeredManifest() {
  const file = path.join(os.tmpdir(), 'registered.reg');
  if (spawnSync('reg', ['export', KEY, file, '/y']).status !== 0) return undefined;
  return JSON.parse(fs.readFileSync(JSON.parse(/^@=(".*")/m.exec(fs.readFileSync(file, 'utf16le'))[1]), 'utf8'));
}

/** As Chrome does it: by the registry, through cmd, with a named pipe each way. */
function startHost(socket, { env }) {
  const manifest = registeredManifest();
  if (!manifest) return socket.destroy();
  const [input, output] = ['in', 'out'].map((way) => `\\\\.\\pipe\\chrome.nativeMessaging.${way}.${Date.now()}`);
  net.createServer((pipe) => socket.pipe(pipe.on('error', () => {}))).listen(input);
  net.createServer((pipe) => pipe.on('error', () => {}).pipe(socket)).listen(output);
  const command = `"${manifest.path}" ${manifest.allowed_origins[0]} --parent-window=0`;
  spawn(process.env.COMSPEC, [`/d /s /c "${command}" < ${input} > ${output}`], {
    cwd: path.dirname(manifest.path),
    env,
    windowsVerbatimArguments: true,
  }).on('exit', () => socket.destroy());
}

function startServer(socket, { command, args, ...options }) {
  const child = spawn(command, args, options).on('exit', () => socket.destroy());
  socket.pipe(child.stdin.on('error', () => {}));
  child.stdout.pipe(socket);
}

function run(socket, { command, args, ...options }) {
  const child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { stdout: [], stderr: [] };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => printed[name].push(chunk));
  child.on('error', (error) => printed.stderr.push(Buffer.from(error.message)));
  child.on('close', (code) => {
    const [stdout, stderr] = Object.values(printed).map((chunks) => Buffer.concat(chunks).toString());
    socket.end(JSON.stringify({ code, stdout, stderr }));
  });
}

const server = net.createServer((socket) => {
  socket.on('error', () => {});
  socket.once('data', (line) => {
    socket.pause().write('\n');
    const { kind, env, ...rest } = JSON.parse(line);
    ({ startHost, startServer, run })[kind](socket, { ...rest, env: { ...process.env, ...env } });
  });
});
server.listen(0, '127.0.0.1', () => fs.writeFileSync(process.argv[2], `${server.address().port}\n`));
