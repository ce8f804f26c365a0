// Reads what a GraphQL request asked for, and whether its answer holds errors.
import { MiB } from '../../../protocol/limits.ts';
import { graphqlErrors, graphqlOperations } from '../model/graphql.ts';
import { isApiCall } from '../model/request.ts';
import { requestBody, responseBody } from './bodies.ts';
import type { JournalRequest } from './network.ts';

const MAX_ANSWER_BYTES = 2 * MiB;

export function noteOperations(request: JournalRequest, body = request.requestBody): void {
  const operations = isApiCall(request) ? graphqlOperations(request.url, body) : [];
  if (operations.length > 0) request.operations = operations;
}

/** Chrome announces a request without its body if that is long. */
const mayHideOperation = ({ hasRequestBody, requestBody: body, url }: JournalRequest): boolean =>
  !!hasRequestBody && body === undefined && /graphql|\bgql\b/i.test(url);

async function read(request: JournalRequest): Promise<void> {
  const sent = mayHideOperation(request) && (await requestBody(request));
  if (typeof sent === 'string') noteOperations(request, sent);
  const { operations, status = 0, bytes = 0 } = request;
  const answer = operations && status > 0 && status < 300 && bytes < MAX_ANSWER_BYTES && (await responseBody(request));
  if (typeof answer === 'string') request.graphqlErrors = graphqlErrors(answer);
}

/** Call as the request ends, since its page may not last. */
export function readGraphql(request: JournalRequest): void {
  if (!request.operations && !mayHideOperation(request)) return;
  request.reading = read(request).then(() => {
    request.reading = undefined;
  });
}
