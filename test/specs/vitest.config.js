import { defineConfig } from 'vitest/config';
import usual from '../vitest.config.js';

export default defineConfig({
  test: { ...usual.test, include: ['specs/*.test.js'], maxWorkers: 1, testTimeout: 120_000 },
});
