// Turns a console call into a level and one text, the same way for the debugger and the recorder.

export type ConsoleLevel = 'error' | 'warning' | 'info' | 'debug';
export const LEVELS: ConsoleLevel[] = ['error', 'warning', 'info', 'debug'];

/** One argument of a console call, already written as text. */
export interface ConsoleArgument {
  text: string;
  isString: boolean;
}

export function levelOf(method: string): ConsoleLevel {
  if (method === 'error' || method === 'assert') return 'error';
  if (method === 'warn' || method === 'warning') return 'warning';
  return method === 'debug' || method === 'verbose' ? 'debug' : 'info';
}

/** Joins the arguments as the console does, applying the first one's format specifiers. */
export function formatMessage(method: string, args: ConsoleArgument[]): string {
  const rest = [...args];
  const substitute = (specifier: string): string => {
    if (specifier === '%%') return args.length > 1 ? '%' : specifier;
    const next = rest.shift();
    if (!next) return specifier;
    if (specifier === '%c') return '';
    if (specifier === '%d' || specifier === '%i') return `${Number.parseInt(next.text, 10)}`;
    return specifier === '%f' ? `${Number.parseFloat(next.text)}` : next.text;
  };
  const head = rest[0]?.isString ? [rest.shift()?.text.replace(/%[sdifoOc%]/g, substitute)] : [];
  const text = [...head, ...rest.map((argument) => argument.text)].join(' ');
  return method === 'assert' ? `Assertion failed: ${text}` : text;
}
