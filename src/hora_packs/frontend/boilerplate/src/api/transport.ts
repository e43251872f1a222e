import { ApiError } from "./errors";
import { requireOwnSession } from "./windows";

export type Fetch = (request: Request) => Promise<Response>;

/** How every call travels. `keepToken` replaces it. */
export const transport: { fetch: Fetch } = {
  fetch: async (request) => {
    requireOwnSession();
    return globalThis.fetch(request);
  },
};

const listeners = new Set<() => void>();

/** Calls `listener` whenever a call is refused for want of a session, and returns a function that stops it. */
export function onUnauthenticated(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function isUnauthenticated(error: ApiError): boolean {
  return error.status === 401 || error.code === "unauthenticated";
}

export function refuse(error: ApiError): never {
  if (isUnauthenticated(error)) for (const listener of listeners) listener();
  throw error;
}

export function unanswered(cause: unknown): never {
  throw cause instanceof ApiError ? cause : new ApiError(0, { code: "network" }, { cause });
}
