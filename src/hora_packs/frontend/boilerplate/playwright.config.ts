import { defineConfig } from "@playwright/test";

const { HORA_APP_URL, HORA_BROWSER, HORA_OUT, HORA_SELECT, HORA_STUB } = process.env;

export default defineConfig({
  testDir: "e2e",
  testMatch: "**/*.spec.ts",
  grep: HORA_SELECT ? new RegExp(HORA_SELECT) : undefined,
  fullyParallel: true,
  forbidOnly: true,
  retries: 0,
  workers: 2,
  timeout: 90_000,
  // Against the stub every test is meant to fail, so waiting long only wastes time.
  expect: { timeout: HORA_STUB ? 1_500 : 10_000 },
  reporter: HORA_OUT
    ? [["list"], ["junit", { outputFile: HORA_OUT, stripANSIControlSequences: true }]]
    : "list",
  use: {
    baseURL: HORA_APP_URL || "http://127.0.0.1:5173",
    actionTimeout: HORA_STUB ? 2_000 : 15_000,
    navigationTimeout: 30_000,
    locale: "en-US",
    timezoneId: "UTC",
    viewport: { width: 1280, height: 800 },
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      executablePath: HORA_BROWSER || undefined,
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--disable-gpu",
        "--no-first-run",
      ],
    },
  },
});
