// Import this first: zod would otherwise try `new Function`, which the extension's CSP reports as an error.
import * as z from 'zod';

z.config({ jitless: true });
