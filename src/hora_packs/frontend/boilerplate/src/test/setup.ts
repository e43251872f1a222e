import { cleanup, configure } from "@testing-library/react";
import { afterEach, beforeEach, vi } from "vitest";
import { setToken } from "@/api/token";

// Calls to the stub cross a socket, and the machine may be busy.
configure({ asyncUtilTimeout: 8_000 });

// The stub needs no access token, and a renewal would take the answers that a test means for its own call.
beforeEach(() => setToken(null));

afterEach(() => {
  cleanup();
  vi.useRealTimers();
});
