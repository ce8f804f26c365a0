import { defineConfig } from 'vitest/config';
import { usual } from '../vitest.config.js';

export default defineConfig({
  test: {
    ...usual,
    include: ['stacks/*.test.js'],
    maxWorkers: 1,
    testTimeout: 120_000,
    hookTimeout: 900_000,
  },
});
