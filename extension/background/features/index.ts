// The features. Each is a function that `main.ts` calls once, and that returns a `Feature`.
export { edits } from './edits/feature.ts';
export { testExport } from './export/feature.ts';
export { identities } from './identities/feature.ts';
export { logpoints } from './logpoints/feature.ts';
export { profile } from './profile/feature.ts';
export { reports } from './reports/feature.ts';
export { video } from './video/feature.ts';
