import { cleanup, configure } from "@testing-library/react";
import { afterEach, vi } from "vitest";

// Calls to the stub cross a socket, and the machine may be busy.
configure({ asyncUtilTimeout: 8_000 });

afterEach(() => {
  cleanup();
  vi.useRealTimers();
});
