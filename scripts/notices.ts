import fs from 'node:fs';
import path from 'node:path';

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
    ].join('\n\n');
  });
  fs.writeFileSync(file, ['Tabwire includes these packages.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`));
}
