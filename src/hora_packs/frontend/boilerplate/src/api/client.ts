import createClient from "openapi-fetch";
import { ApiError } from "./errors";
import type { components, paths } from "./schema";

/** The contract's named schemas, such as `Schemas["Loan"]`. */
export type Schemas = components["schemas"];

/** Typed from the contract. Pass each call to `unwrap`. */
export const api = createClient<paths>({
  baseUrl: window.location.origin,
  fetch: (request) => globalThis.fetch(request),
});

const listeners = new Set<() => void>();

/** Calls `listener` on every 401, and returns a function that stops it. */
export function onUnauthenticated(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Resolves to the body of a success, and rejects with an `ApiError` for anything else. */
export async function unwrap<T>(
  call: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    throw new ApiError(0, { code: "network" }, { cause });
  });
  if (response.ok) return data as T;
  if (response.status === 401) for (const listener of listeners) listener();
  throw new ApiError(response.status, error);
}
