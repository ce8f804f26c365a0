import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{unit,browser}/*.test.js'],
    globalSetup: 'support/scratch-folder.ts',
    setupFiles: 'support/seed.js',
    // Each file runs a browser of its own, and much of its time is spent waiting on pages.
    maxWorkers: 2,
    chaiConfig: { truncateThreshold: 1200 },
    testTimeout: 60_000,
    hookTimeout: 90_000,
  },
});
