/** The failures that code has to tell apart, also after they have crossed a connection. */
export const ERROR_CODES = ['no-free-port'] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/**
 * A failure that was foreseen. Its message gives the cause and the next step. It is shown as it is, unmasked, so it
 * must hold no text from a page: in the extension, throw a `Refusal` for that.
 */
export class TabwireError extends Error {
  readonly code: ErrorCode | undefined;

  constructor(message: string, code?: ErrorCode) {
    super(message);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
