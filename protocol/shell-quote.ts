// Quotes the words of a command that the user will paste into a shell.

/** One word for a POSIX shell. */
export function shellQuote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** One word for cmd and PowerShell alike. `--` is quoted, since PowerShell would swallow a bare one. */
export function windowsQuote(word: string): string {
  return word !== '--' && /^[\w:.\\=-]+$/.test(word) ? word : `"${word}"`;
}
