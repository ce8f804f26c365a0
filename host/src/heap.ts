// How far V8 lets the heap of a long-lived process grow before it collects all of it, in percent of what is live.
import v8 from 'node:v8';

const SMALL = 20;
/** Buffers count as heap. With less room than this, every 10 MB that a forward carries costs a full collection. */
const ROOMY = 400;

let busyConnections = 0;

/** V8 would let garbage grow to several times the live heap. */
export function keepHeapSmall(): void {
  v8.setFlagsFromString(`--heap-growing-percent=${busyConnections > 0 ? ROOMY : SMALL}`);
}

/** For as long as a forward's connection lasts. Gives the function to call at its end. */
export function makeRoomForTraffic(): () => void {
  busyConnections++;
  keepHeapSmall();
  return () => {
    busyConnections--;
    keepHeapSmall();
  };
}
