import { defineConfig } from 'vitest/config';
import { usual } from '../vitest.config.js';

export default defineConfig({
  test: { ...usual, include: ['windows/*.test.js'], testTimeout: 180_000, hookTimeout: 300_000 },
});
