import { defineConfig, mergeConfig } from "vitest/config";
import vite from "./vite.config.ts";

const { HORA_API_URL, HORA_OUT, HORA_SELECT } = process.env;
process.env.TZ = "UTC";

export default mergeConfig(
  vite,
  defineConfig({
    test: {
      include: ["src/**/*.test.{ts,tsx}"],
      setupFiles: ["src/test/setup.ts"],
      environment: "happy-dom",
      // The client calls the page's own origin, so this points it at the stub.
      environmentOptions: { happyDOM: { url: HORA_API_URL || "http://127.0.0.1:8000" } },
      // One shared worker loads React once. The price: no `vi.mock`, since files share their modules.
      pool: "threads",
      isolate: false,
      maxWorkers: 1,
      restoreMocks: true,
      unstubGlobals: true,
      allowOnly: false,
      passWithNoTests: true,
      testTimeout: 20_000,
      testNamePattern: HORA_SELECT || undefined,
      coverage: {
        include: ["src/**/*.{ts,tsx}"],
        exclude: ["src/test/**", "**/*.d.ts", "src/api/operations.ts"],
        reporter: ["cobertura"],
        reportsDirectory: "node_modules/.cache/coverage",
        reportOnFailure: true,
      },
      reporters: HORA_OUT ? ["dot", ["junit", { outputFile: HORA_OUT }]] : ["default"],
    },
  }),
);
