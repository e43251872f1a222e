// Serves the built app on 127.0.0.1:$HORA_PORT, and passes /api on to $HORA_API_URL.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer, request as httpRequest } from "node:http";
import { extname, join, posix } from "node:path";
import { pipeline } from "node:stream";

const port = Number(process.env.HORA_PORT || 5173);
const api = new URL(process.env.HORA_API_URL || "http://127.0.0.1:8000");
const types = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".jpg": "image/jpeg",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webp": "image/webp",
  ".woff2": "font/woff2",
};

function forward(request, response) {
  const options = { method: request.method, path: request.url, headers: request.headers, agent: false };
  const upstream = httpRequest(api, options, (answer) => {
    response.writeHead(answer.statusCode, answer.rawHeaders);
    pipeline(answer, response, () => {});
  });
  upstream.on("error", () => {
    if (response.headersSent) return response.destroy();
    response.writeHead(502, { "content-type": "application/json" });
    response.end(JSON.stringify({ code: "network", message: "The API did not answer." }));
  });
  response.on("close", () => upstream.destroy());
  request.pipe(upstream);
}

async function sendFile(path, response) {
  const isAsset = path.startsWith("/assets/");
  const file = await readFile(join("dist", path)).catch(() => undefined);
  if (!file) {
    // Any other address is a route, which the app resolves.
    return isAsset || path === "/index.html"
      ? response.writeHead(404).end()
      : sendFile("/index.html", response);
  }
  response.writeHead(200, {
    "content-type": types[extname(path)] ?? "application/octet-stream",
    "cache-control": isAsset ? "public, max-age=31536000, immutable" : "no-cache",
    "x-content-type-options": "nosniff",
  });
  response.end(file);
}

if (!existsSync("dist/index.html")) {
  console.error("There is no dist/index.html. Build the app first.");
  process.exit(1);
}
createServer((request, response) => {
  // Normalising from the root keeps the path inside dist/.
  const path = posix.normalize(`/${request.url.split("?")[0].replaceAll("\\", "/")}`);
  if (path === "/api" || path.startsWith("/api/")) forward(request, response);
  else sendFile(path, response);
}).listen(port, "127.0.0.1", () => console.log(`Serving on http://127.0.0.1:${port}`));
