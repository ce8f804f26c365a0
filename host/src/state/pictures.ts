// Saves screenshots to the state folder, for a shell or a report that cannot carry the picture itself.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { pictureFormat } from '../../../protocol/wire.ts';
import { writePrivateFile } from './files.ts';
import { homePath, listHome } from './home.ts';

const KEPT_PICTURES = 50;

/** Gives the file's path. Only the latest pictures are kept. */
export function savePicture(base64: string): string {
  const file = homePath(
    'pictures',
    `${new Date().toISOString().replace(/[:.]/g, '-')}-${randomUUID().slice(0, 4)}.${pictureFormat(base64)}`,
  );
  writePrivateFile(file, Buffer.from(base64, 'base64'));
  for (const old of listHome('pictures').sort().slice(0, -KEPT_PICTURES)) fs.rmSync(old, { force: true });
  return file;
}
