export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  message: string;
  defaultText?: string;
  /** The address of the frame that raised it. */
  site: string;
  /** It followed another at once, and so comes from a loop. */
  repeats: boolean;
}

/** A dialog as an agent may see it: without its words if its frame is out of reach. */
export interface SeenDialog extends Dialog {
  outOfReach?: boolean;
}

/** An alert asks nothing, and a page that keeps asking would never let go. */
export function mayBeSkipped({ type, repeats }: Dialog): boolean {
  return type === 'alert' || (repeats && type !== 'beforeunload');
}
