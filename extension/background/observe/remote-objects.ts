// Console arguments as the debugger gives them: a shallow preview at once, and the whole object on request.
import { ignore } from '../../../protocol/async.ts';
import { CONSOLE_ENTRY_CHARS } from '../../../protocol/limits.ts';
import describeSource from '../../content/describe.ts?source';
import type { Argument } from '../../shared/console-format.ts';
import { UNREADABLE } from '../../shared/describe-value.ts';
import type { Protocol, Session } from '../cdp/session.ts';

type RemoteObject = Protocol.Runtime.RemoteObject;

const DESCRIBE = `function () { return (${describeSource})(this, ${CONSOLE_ENTRY_CHARS}, false) }`;

function previewText({ subtype, description = '', properties, overflow }: Protocol.Runtime.ObjectPreview): string {
  const fields = properties.map(({ name, type, value = '' }) => {
    const shown = type === 'string' ? JSON.stringify(value) : value === 'Object' ? '{…}' : value || type;
    return subtype === 'array' ? shown : `${/^[\w$]+$/.test(name) ? name : JSON.stringify(name)}: ${shown}`;
  });
  const list = [...fields, ...(overflow ? ['…'] : [])].join(', ');
  return subtype === 'array' ? `[${list}]` : `${description === 'Object' ? '' : `${description} `}{${list}}`;
}

export function preview(object: RemoteObject): Argument {
  const plain = !object.subtype || object.subtype === 'array';
  const text = object.preview && plain ? previewText(object.preview) : (object.description ?? `${object.value}`);
  return { text: object.type === 'function' ? '[function]' : text, isString: object.type === 'string' };
}

/** A preview is taken as the message is logged, so where it is whole it is truer than a later look. */
export function isPartial({ type, subtype, objectId, preview: shown }: RemoteObject): boolean {
  if (type !== 'object' || !objectId) return false;
  const isCut = ({ type: kind, subtype: sort, value }: Protocol.Runtime.PropertyPreview) =>
    (kind === 'object' && sort !== 'null') || !!value?.includes('…');
  return !shown || shown.overflow || (!!subtype && subtype !== 'array') || shown.properties.some(isCut);
}

export async function expanded(object: RemoteObject, session: Session): Promise<Argument> {
  if (!isPartial(object)) return preview(object);
  const params = { objectId: object.objectId, functionDeclaration: DESCRIBE, silent: true };
  const text: unknown = (await session.send('Runtime.callFunctionOn', params).catch(ignore))?.result.value;
  return typeof text === 'string' && text !== UNREADABLE ? { text, isString: false } : preview(object);
}
