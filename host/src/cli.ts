// The command line. Each command is loaded when it runs, so that none pays for another's start-up.
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { CLIENT_NAMES } from '../../protocol/clients.ts';
import { messageOf } from '../../protocol/errors.ts';
import { VERSION } from '../../protocol/identity.ts';
import { BROWSER_NAMES } from './install/browsers.ts';

const USAGE_ERROR = 2;

const program = new Command('tabwire')
  .description('Lets coding agents work in the browser you already use.')
  .version(VERSION)
  .showHelpAfterError('Add --help for usage.')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_ERROR));

function collectExtensionId(id: string, earlier: string[] = []): string[] {
  if (!/^[a-p]{32}$/.test(id)) throw new InvalidArgumentError('An id is 32 letters, as shown on chrome://extensions.');
  return [...earlier, id];
}

program
  .command('setup')
  .description('install the host and register it with your browsers')
  .addOption(new Option('--browser <name...>', 'only these browsers').choices(BROWSER_NAMES))
  .option('--profile <dir>', 'a user data folder of your own (--user-data-dir)')
  .option('--extension-id <id>', 'also accept the extension with this store id', collectExtensionId)
  .action(async (options) => (await import('./commands/setup.ts')).setup(options));

program
  .command('config')
  .description("print the entry for a client's MCP config")
  .addArgument(new Argument('<client>', 'the MCP client').choices(CLIENT_NAMES))
  .option('--browser <name>', 'which browser profile, if several have the bridge on')
  .action(async (client, options) => (await import('./commands/config.ts')).config(client, options));

program
  .command('launch')
  .description('start a separate browser with the bridge on')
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
    process.exit();
  });

program
  .command('native-host', { hidden: true })
  // The browser adds the extension's origin, and on Windows its window.
  .allowExcessArguments()
  .allowUnknownOption()
  .action(async () => (await import('./native/main.ts')).runNativeHost());

program.parseAsync().catch((error: unknown) => {
  console.error(`tabwire: ${messageOf(error)}`);
  process.exit(1);
});
