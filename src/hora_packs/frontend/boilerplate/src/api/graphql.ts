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
  extensions?: { code?: string };
}

/** GraphQL itself refuses a blank number or date, with no code, and names the field only in its message. */
function misfit({ message = "", path }: Problem): string | undefined {
  const variable = /^Variable ['"]\$(\w+)/.exec(message)?.[1];
  if (path || !variable) return undefined;
  return new RegExp(` at (?:['"]${variable})?\\S*\\.(\\w+)`).exec(message)?.[1] ?? variable;
}

export function errorOf(status: number, problems: Problem[]): ApiError {
  const { message, extensions } = problems[0] ?? {};
  const names = extensions?.code ? [] : problems.flatMap((problem) => misfit(problem) ?? []);
  const fields = Object.fromEntries(names.map((name) => [name, "Enter a valid value."]));
  return new ApiError(status, { message, ...(names.length ? { code: "invalid", fields } : extensions) });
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
