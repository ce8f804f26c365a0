// Collects the licences of the bundled packages into NOTICES.txt.
import fs from 'node:fs';
import path from 'node:path';

/** For what a package has compiled into itself, and brings no notice of. */
const COMPILED_IN: Record<string, string> = {
  'quickjs-wasi': `Its WebAssembly is QuickJS-NG (https://github.com/quickjs-ng/quickjs), under the MIT licence as above:
Copyright (c) 2017-2026 Fabrice Bellard, 2017-2024 Charlie Gordon, 2023-2026 Ben Noordhuis and Saúl Ibarra Corretgé.
That has tables from the Unicode Character Database, Copyright (c) 1991-2026 Unicode, Inc., under the Unicode License v3
(https://www.unicode.org/license.txt), and is built with wasi-sdk and its C library (https://github.com/WebAssembly/wasi-libc).`,
};

/** Writes the licence of every package that went into the bundles. */
export function writeNotices(root: string, inputs: Set<string>, file: string): void {
  const folders = new Set(
    [...inputs].flatMap((input) => /^(?!\(disabled\)).*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
  );
  const notices = [...folders].sort().map((relative) => {
    const folder = path.join(root, relative);
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const texts = fs.readdirSync(folder).filter((entry) => /^(?:licen[cs]e|notice)/i.test(entry));
    return [
      `${name} ${version} (${license})`,
      ...texts.map((entry) => fs.readFileSync(path.join(folder, entry), 'utf8')),
      ...(COMPILED_IN[name] ? [COMPILED_IN[name]] : []),
    ].join('\n\n');
  });
  fs.writeFileSync(file, ['Tabwire includes these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`));
}
