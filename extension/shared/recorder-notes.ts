// What the recorder sends to the worker: a note for each console call, error, click and load.
// A page can forge it, so it is checked and treated as page text.
import * as z from 'zod';
import { CONSOLE_ENTRIES } from '../../protocol/limits.ts';

/** What stacks call the recorder's half in the page's world. */
export const RECORDER_SCRIPT_URL = 'tabwire-recorder.js';
/** The recorder's function that passes on a console call whose note is partial. */
export const PARTIAL_CALLER = 'partlyRecorded';

/** The worker asks a tab's recorder for the notes that it has not sent yet. */
export type CollectMessage = 'collect';

const noteSchema = z.object({
  kind: z.enum(['console', 'uncaught', 'click', 'navigation']),
  level: z.enum(['error', 'warning', 'info', 'debug']),
  time: z.number(),
  text: z.string(),
  /** Something was left out, because reading it would have run the page's code. */
  partial: z.boolean().optional(),
  stack: z.string().max(10_000).optional(),
});
export type RecorderNote = z.infer<typeof noteSchema>;

export const noteBatchSchema = z.object({ notes: z.array(noteSchema).max(CONSOLE_ENTRIES), dropped: z.int().min(0) });
export type NoteBatch = z.infer<typeof noteBatchSchema>;

/** A script, style sheet or picture that the server answered with an error. */
export const failedFileSchema = z.object({
  url: z.string(),
  type: z.enum(['script', 'stylesheet', 'image', 'other']),
  /** Another origin's answer is hidden from the page. */
  status: z.int().optional(),
  startedAt: z.number(),
  ms: z.number(),
});
export type FailedFile = z.infer<typeof failedFileSchema>;
