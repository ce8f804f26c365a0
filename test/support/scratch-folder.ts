import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export default function setUp(): () => void {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tw-'));
  process.env.TABWIRE_SCRATCH = folder;
  return () => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}
