import { QueryClientProvider } from "@tanstack/react-query";
import { render, renderHook } from "@testing-library/react";
import type { ReactNode } from "react";
import { MemoryRouter } from "react-router";
import { vi } from "vitest";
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

/** Answers this test's calls in place of the stub, which only knows how to succeed. */
export function answerWith(status: number, body: unknown) {
  vi.stubGlobal("fetch", async () => Response.json(body, { status }));
}
