import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

export default defineConfig({
  resolve: { alias: { "@": fileURLToPath(new URL("./src", import.meta.url)) } },
  server: { host: "127.0.0.1", proxy: { "/api": process.env.HORA_API_URL || "http://127.0.0.1:8000" } },
  build: {
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // Libraries carry "use client", which means nothing without server rendering.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
