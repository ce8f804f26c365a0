// The command line. Each command is loaded when it runs, so that none pays for another's start-up.
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { CLIENT_NAMES } from '../../protocol/clients.ts';
import { messageOf } from '../../protocol/errors.ts';
import { VERSION } from '../../protocol/release.ts';
import { isToolName, TOOL_NAMES } from '../../protocol/tools.ts';
import { BROWSER_NAMES } from './install/browsers.ts';
import { inputsOf } from './shell/inputs.ts';

const USAGE_ERROR = 2;

const program = new Command('tabwire')
  .description('Lets coding agents work in the browser you already use.')
  .version(VERSION)
  .enablePositionalOptions()
  .showHelpAfterError('Add --help for usage.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_ERROR));

function collectExtensionId(id: string, earlier: string[] = []): string[] {
  if (!/^[a-p]{32}$/.test(id)) throw new InvalidArgumentError('An id is 32 letters, as shown on chrome://extensions.');
  return [...earlier, id];
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('A port is a number up to 65535.');
  return Number(text);
}

function asUsage<T>(command: Command, read: () => T): T {
  try {
    return read();
  } catch (error) {
    return command.error(`error: ${messageOf(error)}`);
  }
}

const browserOption = (): Option => new Option('--browser <name>', 'which browser profile, if several have Tabwire on');

/** Exits explicitly, since open sockets would keep the process alive, but only once all output has been written. */
function exit(code = 0): void {
  process.stderr.write('', () => process.stdout.write('', () => process.exit(code)));
}

program
  .command('setup')
  .description('install the host and register it with your browsers')
  .addOption(new Option('--browser <name...>', 'only these browsers').choices(BROWSER_NAMES))
  .option('--profile <dir>', 'a user data folder of your own (--user-data-dir)')
  .addOption(new Option('--agent <client...>', "also add Tabwire to these clients' config files").choices(CLIENT_NAMES))
  .option('--workspaces', 'with --agent: confine each agent to the tabs of its own folder')
  .addOption(new Option('--all-tabs', 'with --agent: widen a confined entry to all tabs').conflicts('workspaces'))
  .option('--extension-id <id>', 'also accept the extension with this store id', collectExtensionId)
  .action(async (options, command: Command) => {
    const reachFlag = options.workspaces ? '--workspaces' : options.allTabs && '--all-tabs';
    if (reachFlag && !options.agent)
      command.error(
        `error: ${reachFlag} changes a client's entry, so name the client: setup --agent NAME ${reachFlag}`,
      );
    await (await import('./commands/setup.ts')).setup(options);
  });

program
  .command('uninstall')
  .description('take back all that setup wrote')
  .action(async () => (await import('./commands/uninstall.ts')).uninstall());

program
  .command('doctor')
  .description('check each step from client to browser, and name the fix')
  .option('--json', 'print the findings as JSON')
  .action(async (options) => exit(await (await import('./commands/doctor.ts')).doctor(options)));

program
  .command('config')
  .description("print the entry for a client's MCP config")
  .addArgument(new Argument('<client>', 'the MCP client').choices(CLIENT_NAMES))
  .option('--stdio', 'an entry that starts "tabwire mcp", confined to its workspace, and holds no token')
  .option('--all-tabs', 'with --stdio: reach all tabs')
  .addOption(browserOption())
  .action(async (client, options) => (await import('./commands/config.ts')).config(client, options));

program
  .command('launch')
  .description('start a separate browser with Tabwire on')
  .usage('[options] [url] [-- browser flags...]')
  .argument('[url...]', 'the page to open')
  .option('--headless', 'without a window (the default where there is no display)')
  .option('--json', 'print one line, {"url","token"}, once ready')
  .option('--profile <dir>', 'its user data folder')
  .option('--browser <path>', 'the browser to start')
  .action(async (operands: string[], options, command: Command) => {
    const dashes = process.argv.indexOf('--');
    const flags = dashes < 0 ? [] : process.argv.slice(dashes + 1);
    const [url, ...surplus] = operands.slice(0, operands.length - flags.length);
    if (surplus.length > 0) command.error('error: give one URL, and browser flags after --');
    await (await import('./commands/launch.ts')).launch(url, flags, options);
    exit();
  });

program
  .command('mcp')
  .description("serve MCP over stdio, for the working folder's workspace")
  .option('--workspace <dir>', "the project's folder, instead of the working folder")
  .addOption(new Option('--all-tabs', 'reach all tabs').conflicts('remote'))
  .addOption(browserOption().conflicts('remote'))
  .option('--remote <file>', 'use a browser on another machine, with this credential')
  .action(async (options) => (await import('./commands/mcp.ts')).mcp(options).then(() => exit()));

program
  .command('run')
  .description('run a command with a workspace and token of its own')
  .usage('[options] -- command...')
  .argument('<command...>')
  .addOption(browserOption())
  .passThroughOptions()
  .action(async (command, options) => exit(await (await import('./commands/run.ts')).run(command, options)));

program
  .command('call')
  .description("call one tool in the working folder's workspace, or list the tools")
  .argument('[tool]')
  .argument('[inputs...]')
  .helpOption(false)
  .option('-h, --help')
  .addOption(browserOption())
  .action(async (tool: string | undefined, words: string[], options, command: Command) => {
    if (tool === undefined) return console.log((await import('./commands/call.ts')).toolList());
    if (!isToolName(tool))
      return command.error(`error: there is no tool "${tool}". The tools: ${TOOL_NAMES.join(', ')}.`);
    if (options.help) return console.log((await import('./commands/call.ts')).toolHelp(tool));
    const args = asUsage(command, () => inputsOf(words));
    await (await import('./commands/call.ts')).call(tool, args, options);
  });

program
  .command('open')
  .description('open a link in this workspace or the system browser, by your link policy')
  .argument('<address>')
  .addOption(browserOption())
  .action(async (address, options) => (await import('./commands/open.ts')).open(address, options).then(() => exit()));

program
  .command('forward')
  .description("run the agent's end of a port forward")
  .argument('[file]', 'a file of mode 0600 with the capability from create_forward')
  .option('--stdin', 'read the capability from standard input')
  .action(async (file, options, command: Command) => {
    if (!file === !options.stdin) command.error('error: give either a file or --stdin');
    await (await import('./commands/forward.ts')).forward(file);
    exit();
  });

program
  .command('relay')
  .description('be the meeting point for an agent here and a browser elsewhere')
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--port <port>', 'the port to listen on', parsePort, 7443)
  .option('--url <url>', "where the browser's machine reaches the relay, if that differs")
  .addOption(new Option('--behind-proxy <url>', 'the https address of a proxy that does the TLS').conflicts('url'))
  .option('--cert <file>', 'a certificate, instead of a self-signed one')
  .option('--key <file>', 'its private key')
  .option('--name <name>', "what the popup calls this remote (default: this machine's name)")
  .option('--credential <file>', "where to write the agent's credential")
  .option('--pair', 'forget the earlier pairing and print a new code')
  .option('--json', 'print one line, {"url","code","credential"}, once ready')
  .action(async (options) => (await import('./commands/relay.ts')).relay(options).then(() => exit()));

const remote = program.command('remote').description('manage the credentials of remote agents');
remote
  .command('add')
  .description('make a credential for an agent that comes through an SSH tunnel')
  .argument('<name>', "the other machine's SSH name")
  .option('--port <port>', "the tunnel's port over there (default: the host's own)", parsePort)
  .option('--credential <file>', 'where to write it')
  .addOption(browserOption())
  .action(async (name, options) => (await import('./commands/remote.ts')).addRemote(name, options).then(() => exit()));
remote
  .command('list')
  .description('list the remotes')
  .addOption(browserOption())
  .action(async (options) => (await import('./commands/remote.ts')).listRemotes(options).then(() => exit()));
remote
  .command('revoke')
  .description('cut a remote off')
  .argument('<name>', 'its name or id')
  .addOption(browserOption())
  .action(async (name, options) =>
    (await import('./commands/remote.ts')).revokeRemote(name, options).then(() => exit()),
  );

program
  .command('native-host', { hidden: true })
  // The browser adds the extension's origin, and on Windows its window.
  .allowExcessArguments()
  .allowUnknownOption()
  .action(async () => (await import('./native/main.ts')).runNativeHost());

program.parseAsync().catch((error: unknown) => {
  console.error(`tabwire: ${messageOf(error)}`);
  exit(1);
});
