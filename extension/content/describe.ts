export { describeValue as default } from '../shared/describe-value.ts';
