import * as z from 'zod';
import { TabwireError } from '../../../protocol/errors.ts';
import { addressSchema } from '../net/websocket.ts';

const port = z.int().min(1).max(65_535);

const capabilitySchema = addressSchema.extend({
  id: z.string().regex(/^\w+$/),
  token: z.string().regex(/^[\w-]+$/),
  targetHost: z.enum(['127.0.0.1', '::1']),
  targetPort: port,
  browserPort: port,
});

/** All that the agent's end of a forward needs. */
export type Capability = z.infer<typeof capabilitySchema>;

export function parseCapability(text: string): Capability {
  try {
    return capabilitySchema.parse(JSON.parse(text));
  } catch (error) {
    const field = error instanceof z.ZodError ? error.issues[0]?.path[0]?.toString() : undefined;
    const fault =
      field === 'targetHost'
        ? 'its target must be 127.0.0.1 or ::1'
        : field
          ? `its ${field} is missing or wrong`
          : 'it is not one JSON object';
    throw new TabwireError(
      `This is not a forward's capability: ${fault}. Give the line of JSON from create_forward as it is.`,
    );
  }
}
