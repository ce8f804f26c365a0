// Gives a finished build its id, which follows from its files, so that nobody has to remember to raise a number.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { BUILD, VERSION } from '../protocol/release.ts';

export function stampBuild(dist: string): void {
  const files = fs
    .readdirSync(dist, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => path.join(dist, name))
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => ({ file, bytes: fs.readFileSync(file) }));
  const hash = files.reduce((all, { bytes }) => all.update(bytes), createHash('sha256')).digest();
  const [blank, stamp] = [BUILD.slice(VERSION.length), `+${hash.toString('hex', 0, 4)}`];
  for (const { file, bytes } of files) {
    if (bytes.includes(blank)) fs.writeFileSync(file, bytes.toString().replaceAll(blank, stamp));
  }

  const file = path.join(dist, 'extension', 'manifest.json');
  const manifest = { ...JSON.parse(fs.readFileSync(file, 'utf8')), version_name: VERSION + stamp };
  fs.writeFileSync(file, `${JSON.stringify(manifest, null, 2)}\n`);
}
