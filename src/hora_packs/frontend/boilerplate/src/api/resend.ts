// A body can be read only once, and a refused call has to be sent again.

/** Gives a function that sends the request with more headers. */
export async function resendable(request: Request, keepalive = false) {
  const { url, method, signal } = request;
  const bytes = await request.arrayBuffer();
  const init = {
    method,
    keepalive,
    body: bytes.byteLength ? bytes : null,
    signal: keepalive ? null : signal,
  };
  return (added: Record<string, string>) => {
    const headers = new Headers(request.headers);
    for (const [name, value] of Object.entries(added)) headers.set(name, value);
    return globalThis.fetch(new Request(url, { ...init, headers }));
  };
}

/** Tells if the call lacked a session. The answer is made anew, because `clone()` loses its body in unit tests. */
export async function inspect(response: Response) {
  if (response.status !== 200 || !response.headers.get("Content-Type")?.includes("json")) {
    return { response, refused: response.status === 401 };
  }
  const text = await response.text();
  const body = await new Response(text).json().catch(() => undefined);
  return {
    response: new Response(text, { headers: response.headers }),
    refused: body?.errors?.[0]?.extensions?.code === "unauthenticated",
  };
}
