import { ApiError } from "./errors";
import { documents, endpoint, type Operations } from "./operations";
import { type Fetch, refuse, transport, unanswered } from "./transport";

export type Operation = keyof Operations;
export type Variables<Name extends Operation> = Operations[Name]["variables"];
export type Result<Name extends Operation> = Operations[Name]["result"];

/** The variables, which may be left out if none is required, and then `Rest`. */
export type Arguments<Name extends Operation, Rest extends unknown[] = []> =
  Record<string, never> extends Variables<Name>
    ? [variables?: Variables<Name>, ...Partial<Rest>]
    : [variables: Variables<Name>, ...Rest];

interface Problem {
  message?: string;
  path?: unknown;
  extensions?: { code?: string; fields?: Record<string, string> };
}

export function errorOf(status: number, problems: Problem[]): ApiError {
  const { message, path, extensions } = problems[0] ?? {};
  // GraphQL itself refuses a blank number or date before any resolver runs, so with no code and no path.
  const code = extensions?.code ?? (!path && [200, 400].includes(status) ? "invalid" : "internal");
  const fields = Object.assign({}, ...problems.map((problem) => problem.extensions?.fields));
  return new ApiError(status, { message, code, fields });
}

/** Calls an operation of a GraphQL API. Resolves to its whole result, or rejects with an `ApiError`. */
export async function call<Name extends Operation>(
  name: Name,
  ...[variables, options]: Arguments<Name, [options?: { signal?: AbortSignal; fetch?: Fetch }]>
): Promise<Result<Name>> {
  const request = new Request(window.location.origin + endpoint, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ query: documents[name], variables: variables ?? {} }),
    signal: options?.signal,
  });
  const response = await (options?.fetch ?? transport.fetch)(request).catch(unanswered);
  const body = Object(await response.json().catch(() => undefined));
  if (body.errors?.length) refuse(errorOf(response.status, body.errors));
  if (!response.ok || body.data?.[name] === undefined) refuse(new ApiError(response.status, body));
  return body.data[name];
}
