import createClient from "openapi-fetch";
import { ApiError } from "./errors";
import type { components, paths } from "./schema";
import { refuse, transport, unanswered } from "./transport";

export { onUnauthenticated } from "./transport";

/** The contract's named types, such as `Schemas["Loan"]`. */
export type Schemas = components["schemas"];

/** The client of a REST API, typed from the contract. Pass each call to `unwrap`. */
export const api = /* @__PURE__ */ createClient<paths>({
  baseUrl: window.location.origin,
  fetch: (request) => transport.fetch(request),
});

/** Resolves to the body of a success, and rejects with an `ApiError` for anything else. */
export async function unwrap<T>(
  call: Promise<{ data?: T; error?: unknown; response: Response }>,
): Promise<T> {
  const { data, error, response } = await call.catch(unanswered);
  return response.ok ? (data as T) : refuse(new ApiError(response.status, error));
}
