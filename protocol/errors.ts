/** The failures that code has to tell apart, also after they have crossed a connection. */
export const ERROR_CODES = ['no-free-port'] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure that was foreseen. Its message gives the cause and the next step, and is shown as it is. */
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
