export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload' | 'sign-in';
  /** For a sign-in, the server's name for what it guards. */
  message: string;
  defaultText?: string;
  /** The address of the frame that raised it. */
  site: string;
  /** It followed another at once, and so comes from a loop. */
  repeats: boolean;
  /** A sign-in that is asked for again, because the server turned the last one down. */
  refused?: boolean;
}

/** A dialog as an agent may see it: without its words if its frame is out of reach. */
export interface SeenDialog extends Dialog {
  outOfReach?: boolean;
}

/** An alert asks nothing, a page that keeps asking would never let go, and one out of reach cannot be answered. */
export function mayBeSkipped({ type, repeats, outOfReach }: SeenDialog): boolean {
  return type === 'alert' || !!outOfReach || (repeats && type !== 'beforeunload');
}
