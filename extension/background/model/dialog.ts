// A page's alert, confirm or prompt, or a server's request to sign in, as data.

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

/**
 * Whether an agent may leave the page without answering: an alert, which asks nothing; one from a loop; or one that the
 * agent may not answer.
 */
export function mayBeSkipped({ type, repeats, outOfReach }: SeenDialog): boolean {
  return type === 'alert' || !!outOfReach || (repeats && type !== 'beforeunload');
}
