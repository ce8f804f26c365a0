// Injected when the debugger cannot attach because of another extension's frame.
import { expelForeignFrames } from './page/foreign-frames.ts';

expelForeignFrames(document);
