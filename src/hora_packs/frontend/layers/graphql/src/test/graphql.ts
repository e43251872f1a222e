import { vi } from "vitest";
import type { Operation, Result } from "@/api/graphql";
import { documents } from "@/api/operations";

function replaceCall(name: Operation, body: unknown) {
  const others = globalThis.fetch;
  vi.stubGlobal("fetch", async (request: Request) => {
    const { query } = await request.clone().json();
    return query === documents[name] ? Response.json(body) : others(request);
  });
}

/** Gives one operation this result for the rest of the test. The others still reach the stub. */
export function answerCall<Name extends Operation>(name: Name, result: Result<Name>) {
  replaceCall(name, { data: { [name]: result } });
}

/** Refuses one operation for the rest of the test. */
export function refuseCall(name: Operation, code: string, fields?: Record<string, string>) {
  replaceCall(name, { data: null, errors: [{ message: code, path: [name], extensions: { code, fields } }] });
}
