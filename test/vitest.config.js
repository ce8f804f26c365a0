import { defineConfig } from 'vitest/config';

/** What the suites in the other folders share with this one. */
export const usual = {
  globalSetup: 'support/scratch-folder.ts',
  setupFiles: 'support/seed.js',
  maxWorkers: 2,
  chaiConfig: { truncateThreshold: 1200 },
  testTimeout: 60_000,
  hookTimeout: 90_000,
};

const { globalSetup, ...forEach } = usual;
// Each file runs a browser of its own, and much of its time is spent waiting on pages.
const maxWorkers = 3;

export default defineConfig({
  test: {
    globalSetup,
    maxWorkers,
    projects: [
      // These files mock no modules, so a worker need not load the MCP client anew for each.
      { test: { ...forEach, maxWorkers, name: 'browser', include: ['browser/*.test.js'], isolate: false } },
      { test: { ...forEach, maxWorkers, name: 'unit', include: ['unit/*.test.js'] } },
    ],
  },
});
