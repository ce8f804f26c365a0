// Console arguments as the debugger gives them: a shallow preview at once, and the whole object on request.
import { ignore } from '../../../protocol/async.ts';
import type describeLogged from '../../content/logged-value.ts';
import describeSource from '../../content/logged-value.ts?source';
import type { ConsoleArgument } from '../../shared/console-format.ts';
import { UNREADABLE } from '../../shared/value-writer.ts';
import { bundled, callOn, RemoteArgument } from '../cdp/page-functions.ts';
import type { Protocol, RemoteObject, Session } from '../cdp/session.ts';

const describeInPage = bundled<typeof describeLogged>(describeSource);
/** Only the debugger can look inside a proxy. Each round hands the page the targets of those that the last one met. */
const PROXY_ROUNDS = 4;
const PROXIES_PER_ROUND = 50;

export function previewText({
  subtype,
  description = '',
  properties,
  overflow,
}: Protocol.Runtime.ObjectPreview): string {
  const fields = properties.map(({ name, type, value = '' }) => {
    const shown =
      type === 'string'
        ? JSON.stringify(value)
        : value === 'Object'
          ? '{…}'
          : value || (type === 'accessor' ? '(getter)' : type);
    return subtype === 'array' ? shown : `${/^[\w$]+$/.test(name) ? name : JSON.stringify(name)}: ${shown}`;
  });
  const list = [...fields, ...(overflow ? ['…'] : [])].join(', ');
  return subtype === 'array' ? `[${list}]` : `${description === 'Object' ? '' : `${description} `}{${list}}`;
}

export function preview(object: RemoteObject): ConsoleArgument {
  const plain = !object.subtype || object.subtype === 'array';
  const text = object.preview && plain ? previewText(object.preview) : (object.description ?? `${object.value}`);
  return { text: object.type === 'function' ? '[function]' : text, isString: object.type === 'string' };
}

/** Whether the preview leaves something out. A whole one is kept, since it shows the object as it was when logged. */
export function isPartial({ type, subtype, objectId, preview: shown }: RemoteObject): boolean {
  if (type !== 'object' || !objectId) return false;
  const isCut = ({ type: kind, subtype: sort, value }: Protocol.Runtime.PropertyPreview) =>
    (kind === 'object' && sort !== 'null') || !!value?.includes('…');
  return !shown || shown.overflow || (!!subtype && subtype !== 'array') || shown.properties.some(isCut);
}

/** A proxy's target, which the debugger reads without running a trap. A revoked proxy has none. */
async function targetOf(objectId: string, session: Session): Promise<RemoteArgument> {
  const { internalProperties } = await session.send('Runtime.getProperties', { objectId, ownProperties: true });
  const target = internalProperties?.find(({ name }) => name === '[[Target]]')?.value;
  return new RemoteArgument({ objectId: target?.objectId });
}

async function describe({ objectId, subtype, description }: RemoteObject, session: Session): Promise<unknown> {
  // Reading an error's stack in the page could run its `prepareStackTrace`. Chrome's description has the frames
  // already.
  const frames = subtype === 'error' ? /\n +at [\s\S]*/.exec(description ?? '')?.[0] : '';
  const logged = new RemoteArgument({ objectId });
  const known: RemoteArgument[] = [];
  for (let round = 0; ; round++) {
    const options = { returnByValue: false, silent: true };
    const { result, exceptionDetails } = await callOn(
      { session, objectId },
      describeInPage,
      [logged, frames ?? '', ...known],
      options,
    );
    if (exceptionDetails || !result.objectId) return exceptionDetails ? undefined : result.value;
    const list = await session.send('Runtime.getProperties', { objectId: result.objectId, ownProperties: true });
    session.post('Runtime.releaseObject', { objectId: result.objectId });
    const proxies = list.result.flatMap(({ value }) => (value?.subtype === 'proxy' && value.objectId) || []);
    if (round === PROXY_ROUNDS || proxies.length === 0) return list.result[0]?.value?.value;
    const pairs = proxies
      .slice(0, PROXIES_PER_ROUND)
      .map(async (id) => [new RemoteArgument({ objectId: id }), await targetOf(id, session)]);
    known.push(...(await Promise.all(pairs)).flat());
  }
}

/** Runs no getter or trap of the page's. Undefined if the object has gone. */
export async function expanded(object: RemoteObject, session: Session): Promise<ConsoleArgument | undefined> {
  if (!isPartial(object)) return preview(object);
  const answer = await describe(object, session).then((text) => ({ text }), ignore);
  if (!answer) return undefined;
  const { text } = answer;
  // On a page that has frozen `Error`, every object looks like a proxy (see `mayBeProxy`). The preview is then better.
  const isRead =
    typeof text === 'string' && text !== UNREADABLE && (text !== 'Proxy {…}' || object.subtype === 'proxy');
  return isRead ? { text, isString: false } : preview(object);
}
