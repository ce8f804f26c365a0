import { defineConfig } from 'vitest/config';
import { usual } from '../vitest.config.js';

export default defineConfig({
  test: { ...usual, include: ['clients/*.test.js'], maxWorkers: 1, testTimeout: 120_000 },
});
