// What an agent may see of a request.
import { parseUrl } from '../../../protocol/address.ts';
import type { Scope } from '../../../protocol/wire.ts';
import type { SeenRequest } from '../model/request.ts';
import type { JournalRequest } from '../observe/network.ts';
import type { Policy } from './policy.ts';

/** A page may call sites that the agent may not reach. What they answer, with the user's cookies, stays unseen. */
export function seenRequest(policy: Policy, scope: Scope, request: JournalRequest): SeenRequest | undefined {
  const { source, requestBody, failedBody, reading, messages, ...facts } = request;
  const { url, redirectTo, sites } = request;
  if (!sites.every((site) => policy.reaches(scope, site)) || policy.isBlocked(url)) return undefined;
  const seen: SeenRequest =
    redirectTo && !policy.reaches(scope, redirectTo)
      ? { ...facts, redirectTo: undefined, redirectsOutOfReach: true, responseHeaders: undefined }
      : facts;
  if (policy.reaches(scope, (request.sentTo ?? url).replace(/^ws/, 'http'))) return seen;
  const { requestHeaders, responseHeaders, heldBack, rejected, operations, graphqlErrors, ...outcome } = seen;
  if (scope.kind !== 'remote')
    return { ...outcome, graphqlErrors: graphqlErrors && { count: graphqlErrors.count }, withheld: 'contents' };
  const { id, sequence, method, type, startedAt, initiator, polling } = request;
  const origin = parseUrl(url)?.origin ?? '';
  return { id, sequence, method, type, startedAt, initiator, polling, sites, url: origin, ms: 0, withheld: 'outcome' };
}
