import { TabwireError } from '../../../protocol/errors.ts';
import { hasMask } from '../secrets/masks.ts';

/** For an input that goes into a page and is not restored: the page would get the mask itself. */
export function refuseMasks(text: string | undefined, input: string): void {
  if (text && hasMask(text))
    throw new TabwireError(
      `${input} holds a mask such as [secret-1], which only the text of type and the url of navigate take. Read the value in the page instead, or use a made-up one.`,
    );
}
