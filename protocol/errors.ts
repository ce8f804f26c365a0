/** A failure that was foreseen. Its message gives the cause and the next step, and is shown as it is. */
export class TabwireError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
