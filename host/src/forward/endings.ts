// How a forward ends, in the same terms at both of its ends.
import { FORWARD_BYTES, MiB } from '../../../protocol/limits.ts';

/** WebSocket close codes. */
export const CLOSE_NORMAL = 1000;
export const CLOSE_FAILED = 1008;

export const OUT_OF_TIME = 'its time ran out';
export const OVER_BYTE_LIMIT = `it reached its limit of ${FORWARD_BYTES / (1024 * MiB)} GiB`;
