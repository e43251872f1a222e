// The server ends a session whose refresh token is sent twice, so no two pages may renew at once.
import { resendable } from "./resend";

const RENEWING = "renewing-until";
const PATIENCE_MS = 4_000;

function note(until: number) {
  try {
    localStorage.setItem(RENEWING, String(until));
  } catch {
    // Without storage, only a reload in the middle of a renewal loses the session.
  }
}

function isRenewingElsewhere(): boolean {
  try {
    const left = Number(localStorage.getItem(RENEWING)) - Date.now();
    return left > 0 && left <= PATIENCE_MS;
  } catch {
    return false;
  }
}

/**
 * `keepalive` lets the new cookie arrive even if this page is left first. Nobody can see that happen, so the
 * next page finds the note still there and gives it time.
 */
export async function fetchAlone(request: Request): Promise<Response> {
  const send = await resendable(request, true);
  const run = async () => {
    while (isRenewingElsewhere()) await new Promise((wake) => setTimeout(wake, 50));
    note(Date.now() + PATIENCE_MS);
    const response = await send({});
    note(0);
    return response;
  };
  // The lock holds other tabs back. Pages on plain HTTP have none, and rely on the note.
  return navigator.locks ? navigator.locks.request(RENEWING, run) : run();
}
