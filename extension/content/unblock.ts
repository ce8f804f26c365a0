// Injected when the debugger cannot attach because of another extension's frame.
import { setForeignFramesAside } from './page/dom/foreign-frames.ts';

setForeignFramesAside(document);
