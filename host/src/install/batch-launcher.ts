// The launcher for Windows.
import path from 'node:path';

export interface BatchLauncherOptions {
  /** Where the launcher lies. */
  folder: string;
  node: string;
  home: string;
  script: string;
  /** In a browser that `tabwire launch` has started, the host's launcher starts that command's host instead. */
  isHost: boolean;
}

/** V8 would let the young heap of this long-lived process grow to 48 MB. */
export const HOST_NODE_FLAG = '--max-semi-space-size=2';

const isAscii = (text: string): boolean => /^[ -~]*$/.test(text);
const literal = (text: string): string => text.replaceAll('%', '%%');

/**
 * cmd reads the file in the console's code page, so a path with other than ASCII is written relative to `%~dp0` if that
 * avoids it.
 */
function batchPath(file: string, folder: string): string {
  const relative = path.win32.relative(folder, file);
  const needsRelative = !isAscii(file) && isAscii(relative) && !path.win32.isAbsolute(relative);
  return needsRelative ? `%~dp0${literal(relative)}` : literal(file);
}

/** For lines that must have other than ASCII. The console may be the user's, so it gets its code page back. */
function inUtf8(lines: string[]): string[] {
  return [
    `for /f "tokens=2 delims=:." %%p in ('chcp ^<nul') do set "TABWIRE_CODE_PAGE=%%p"`,
    'chcp 65001 <nul >nul 2>nul',
    ...lines,
    'chcp %TABWIRE_CODE_PAGE% <nul >nul 2>nul',
  ];
}

/**
 * The variables that make any registered launcher start this host instead, for browsers with one registration for all
 * profiles.
 */
export function launchVariables(node: string, home: string, script: string): NodeJS.ProcessEnv {
  return { TABWIRE_LAUNCH_NODE: node, TABWIRE_LAUNCH_HOME: home, TABWIRE_LAUNCH_SCRIPT: script };
}

export function batchLauncher({ folder, node, home, script, isHost }: BatchLauncherOptions): string {
  const paths = Object.entries({ HOME: home, NODE: node, SCRIPT: script });
  const settings = paths.map(([name, file]) => `set "TABWIRE_${name}=${batchPath(file, folder)}"`);
  const preferLaunchedHost = paths.map(
    ([name]) => `if defined TABWIRE_LAUNCH_${name} set "TABWIRE_${name}=%TABWIRE_LAUNCH_${name}%"`,
  );
  return [
    '@echo off',
    'rem Written by Tabwire.',
    'setlocal DisableDelayedExpansion',
    ...(settings.every(isAscii) ? settings : inUtf8(settings)),
    ...(isHost ? preferLaunchedHost : []),
    'if not exist "%TABWIRE_NODE%" set "TABWIRE_NODE=%ProgramFiles%\\nodejs\\node.exe"',
    'if not exist "%TABWIRE_NODE%" set "TABWIRE_NODE=node"',
    `"%TABWIRE_NODE%" ${isHost ? `${HOST_NODE_FLAG} "%TABWIRE_SCRIPT%" native-host` : '"%TABWIRE_SCRIPT%"'} %*`,
    '',
  ].join('\r\n');
}
