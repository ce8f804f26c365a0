import { defineConfig } from 'vitest/config';
import { usual } from '../vitest.config.js';

export default defineConfig({ test: { ...usual, include: ['playwright/*.test.js'] } });
