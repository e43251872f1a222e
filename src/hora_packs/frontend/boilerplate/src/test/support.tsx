import { QueryClientProvider } from "@tanstack/react-query";
import { render, renderHook } from "@testing-library/react";
import type { ReactNode } from "react";
import { MemoryRouter } from "react-router";
import { vi } from "vitest";
import type { Operation, Result } from "@/api/graphql";
import { documents } from "@/api/operations";
import { createQueryClient } from "@/api/query";
import { ToastProvider } from "@/ui/Toast";

function providers() {
  const queryClient = createQueryClient();
  return ({ children }: { children: ReactNode }) => (
    <QueryClientProvider client={queryClient}>
      <ToastProvider>
        <MemoryRouter>{children}</MemoryRouter>
      </ToastProvider>
    </QueryClientProvider>
  );
}

/** Renders with a router, toasts and an empty query cache. */
export const renderInApp = (ui: ReactNode) => render(ui, { wrapper: providers() });
export const renderHookInApp = <T,>(hook: () => T) => renderHook(hook, { wrapper: providers() });

/** REST: answers this test's calls in place of the stub, which only knows how to succeed. */
export function answerWith(status: number, body: unknown) {
  vi.stubGlobal("fetch", async () => Response.json(body, { status }));
}

function replaceCall(name: Operation, body: unknown) {
  const others = globalThis.fetch;
  vi.stubGlobal("fetch", async (request: Request) => {
    const { query } = await request.clone().json();
    return query === documents[name] ? Response.json(body) : others(request);
  });
}

/** GraphQL: gives one operation this result for the rest of the test. The others still reach the stub. */
export function answerCall<Name extends Operation>(name: Name, result: Result<Name>) {
  replaceCall(name, { data: { [name]: result } });
}

/** GraphQL: refuses one operation for the rest of the test. */
export function refuseCall(name: Operation, code: string, fields?: Record<string, string>) {
  replaceCall(name, { data: null, errors: [{ message: code, path: [name], extensions: { code, fields } }] });
}
